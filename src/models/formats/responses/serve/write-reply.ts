import type { DoornoteError } from '../../../../core/error.ts'
import type { StopReason, TurnEvent, TurnResult } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import type { Part, ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import type { SessionStore } from '../../../../runtime/store/session-store.ts'
import { hiddenCallFilter, type ShowsTool } from '../../hidden-calls.ts'
import type { ReplyChannel, ReplyWriter } from '../../served-format.ts'
import { failedState } from '../failure.ts'
import { type FoundFiles, writeFileSearch } from '../file-search.ts'
import { writeSearch } from '../search-item.ts'
import { ENCRYPTED_REASONING, FORMAT, type ResponsesRequest } from '../wire.ts'
import { EventStream, IN_PROGRESS } from './event-stream.ts'
import { mintResponseId } from './ids.ts'
import { CallOutput, MessageOutput, type OpenItem, Output, ReasoningOutput } from './output-items.ts'
import type { ClientTools } from './read-tools.ts'
import type { Input } from './resolve-input.ts'
import { responseHead, writeUsage } from './response-head.ts'
import { notStoredFields, ResponseRecords } from './response-records.ts'
import { hasHiddenState, type Sealed, type StoredTurn, toStoredTurn } from './stored-turn.ts'

const INCOMPLETE: Partial<Record<StopReason, string>> = {
  length: 'max_output_tokens',
  context_window: 'max_output_tokens',
  pause: 'max_output_tokens',
  refusal: 'content_filter',
}

export interface WriterOptions {
  wire: ResponsesRequest
  /** In memory only, where the request has `store: false`. */
  sessionStore: SessionStore
  input?: Input | undefined
  /** Absent where the request passed through. */
  tools?: ClientTools | undefined
  shows?: ShowsTool | undefined
  /** Set where the request declared `file_search`. */
  files?: FoundFiles | undefined
}

export class ResponsesWriter implements ReplyWriter {
  readonly #options: WriterOptions
  readonly #channel: ReplyChannel
  readonly #id: string
  readonly #head: JsonObject
  readonly #stream: EventStream
  readonly #output: Output
  readonly #include: readonly string[]
  /** Whether the client carries the turn's state, and we keep none. */
  readonly #sealsTurn: boolean
  readonly #masked = new Set<string>()
  readonly #results = new Map<string, ServerResultPart>()
  readonly #filter: ReturnType<typeof hiddenCallFilter> | undefined
  #message: MessageOutput | undefined
  #reasoning: ReasoningOutput | undefined
  #call: CallOutput | undefined
  #search: { call: ServerCallPart; open: OpenItem } | undefined
  /** Items never overlap, so what follows a search in its round waits for the search's result. */
  readonly #waiting: TurnEvent[] = []
  /** Buffered whitespace. Models write it before a call, so it opens a message only if text follows. */
  #space = ''
  #phase: unknown
  #sequenceAtLastTick = -1

  constructor(options: WriterOptions, channel: ReplyChannel) {
    const { wire, tools } = options
    this.#options = options
    this.#channel = channel
    this.#filter = options.shows && hiddenCallFilter(options.shows)
    this.#include = wire.include ?? []
    this.#sealsTurn = wire.store === false && this.#include.includes(ENCRYPTED_REASONING)
    this.#id = mintResponseId(this.#sealsTurn)
    this.#head = responseHead(this.#id, wire, tools?.dropped ?? [])
    const early = options.sessionStore.isDown ? { ...this.#head, store: false } : this.#head
    this.#stream = new EventStream(early, wire.stream ? channel : undefined)
    this.#output = new Output(this.#id, this.#stream)
  }

  emit(event: TurnEvent): void {
    this.#stream.begin()
    if (event.type === 'server_result') {
      for (const kind of event.report?.masked ?? []) this.#masked.add(kind)
      this.#options.files?.add(event.result)
      this.#results.set(event.call.id, event.result)
      while (this.#search && this.#results.has(this.#search.call.id)) this.#endSearch()
    } else if (this.#search) this.#waiting.push(event)
    else this.#show(event)
  }

  keepAlive(): void {
    // Codex ignores SSE comments as keep-alives. This event is large, so it is sent only when the stream is idle.
    this.#stream.begin()
    if (this.#stream.sequence === this.#sequenceAtLastTick || this.#search) {
      this.#stream.snapshot('response.in_progress', { ...IN_PROGRESS, output: this.#output.items })
    }
    this.#sequenceAtLastTick = this.#stream.sequence
  }

  async finish({ parts, stopReason, usage }: TurnResult): Promise<void> {
    const reason = INCOMPLETE[stopReason]
    const status = reason ? 'incomplete' : 'completed'
    this.#stream.begin()
    while (this.#search) this.#endSearch()
    this.#endMessage(status)

    const output = this.#output.items
    const turn = toStoredTurn(parts, output, this.#options.shows)
    if (this.#sealsTurn && hasHiddenState(turn)) {
      const carrier = new ReasoningOutput(this.#output)
      carrier.end(this.#options.sessionStore.seal({ id: carrier.id, turn } satisfies Sealed))
    }
    const incomplete_details = reason ? { reason } : null
    const state = { status, error: null, incomplete_details, output, usage: writeUsage(usage), doornote: this.#notes() }
    const response = { ...this.#head, ...state }
    const failure = !this.#sealsTurn && (await this.#save(response, turn))
    const storage = failure ? notStoredFields(failure, state.doornote) : { store: this.#head.store }
    if (this.#options.wire.stream) this.#stream.snapshot(`response.${status}`, Object.assign({}, state, storage))
    else this.#channel.json(JSON.stringify(failure ? { ...response, ...storage } : response))
  }

  fail(error: DoornoteError): void {
    // A passthrough stream was already ended, with the upstream's response id.
    if (!this.#options.tools && error.code !== 'context_overflow') return
    this.#stream.begin()
    this.#stream.snapshot('response.failed', { ...IN_PROGRESS, output: this.#output.items, ...failedState(error) })
  }

  #show(given: TurnEvent) {
    const event = this.#filter ? this.#filter(given) : given
    switch (event?.type) {
      case 'text':
        if (this.#message) this.#message.write(event.text)
        else if (event.text.trim()) this.#openMessage().write(event.text)
        else this.#space += event.text
        break
      case 'text_start':
        if (event.extras[FORMAT]?.phase !== this.#phase) this.#endMessage()
        this.#phase = event.extras[FORMAT]?.phase
        break
      case 'cite':
        if (event.marker || event.citations.length > 0)
          (this.#message ?? this.#openMessage()).cite(event, this.#options.files)
        break
      case 'reasoning':
        this.#openReasoning().write(event.text)
        break
      case 'reasoning_end': {
        const item = this.#openReasoning()
        const reasoning = { type: 'reasoning', text: item.part.text, opaque: event.opaque } as const
        const sealed: Sealed = { id: item.id, reasoning }
        item.end(this.#include.includes(ENCRYPTED_REASONING) ? this.#options.sessionStore.seal(sealed) : undefined)
        this.#reasoning = undefined
        break
      }
      case 'call_start':
        this.#endMessage()
        this.#call = new CallOutput(this.#output, event.id, event.name, this.#options.tools?.declarationOf(event.name))
        break
      case 'call_delta':
        this.#call?.write(event.arguments)
        break
      case 'call_end':
        this.#call?.end()
        break
      case 'server_call':
        this.#startSearch(event.call)
        break
      case 'foreign':
        if (event.part.format !== FORMAT) break
        this.#endMessage()
        this.#output.add('item', event.part.value).done({})
    }
  }

  #openMessage(): MessageOutput {
    this.#message = new MessageOutput(this.#output, this.#phase)
    this.#message.write(this.#space)
    return this.#message
  }

  #endMessage(status = 'completed') {
    this.#message?.end(status)
    this.#message = undefined
    this.#space = ''
  }

  #openReasoning(): ReasoningOutput {
    this.#endMessage()
    this.#reasoning ??= new ReasoningOutput(this.#output)
    return this.#reasoning
  }

  #isFileSearch({ tool }: ServerCallPart): boolean {
    return tool === 'search_documents' && this.#options.files !== undefined
  }

  #startSearch(call: ServerCallPart) {
    this.#endMessage()
    const open = this.#isFileSearch(call)
      ? this.#output.add('fs', { type: 'file_search_call', status: 'in_progress', queries: [], results: null })
      : this.#output.add('ws', { type: 'web_search_call', status: 'in_progress' })
    this.#stream.send(`response.${open.item.type}.in_progress`, open.place)
    this.#stream.send(`response.${open.item.type}.searching`, open.place)
    this.#search = { call, open }
  }

  #endSearch() {
    if (!this.#search) return
    const { call, open } = this.#search
    const write = this.#isFileSearch(call) ? writeFileSearch : writeSearch
    const fields = write(call, this.#results.get(call.id), this.#include)
    if (fields.status === 'completed') this.#stream.send(`response.${open.item.type}.completed`, open.place)
    open.done(fields)
    this.#search = undefined
    for (const event of this.#waiting.splice(0)) this.emit(event)
  }

  #notes(): JsonObject | undefined {
    const dropped = this.#options.tools?.dropped.map(({ type }) => type) ?? []
    const notes = {
      ...(dropped.length > 0 && { dropped_tools: dropped }),
      ...(this.#masked.size > 0 && { masked: [...this.#masked] }),
    }
    return Object.keys(notes).length > 0 ? notes : undefined
  }

  async #save(response: JsonObject, turn: StoredTurn) {
    const { wire, sessionStore, input } = this.#options
    const records = new ResponseRecords(sessionStore)
    const id = this.#id
    const hides = hasHiddenState(turn) || turn.parts.some(isSignedReasoning)
    // Some clients send a call back with its call id alone.
    const callIds = hides ? turn.parts.flatMap((part) => (part.type === 'tool_call' ? [part.id] : [])) : []
    const saving =
      wire.store === false
        ? hides && records.save({ id, state: 'unlisted', response: {}, input: [], turn }, [])
        : records.save({ id, state: 'stored', response, input: input?.own ?? [], turn }, input?.chain ?? [])
    const [failure] = await Promise.all([saving, records.index(callIds, id)])
    return failure
  }
}

const isSignedReasoning = (part: Part) => part.type === 'reasoning' && part.opaque !== undefined
