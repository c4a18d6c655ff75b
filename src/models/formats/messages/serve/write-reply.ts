import type { DoornoteError } from '../../../../core/error.ts'
import { type TurnEvent, type TurnResult, usageOf } from '../../../../core/event.ts'
import type { Opaque, ReasoningPart, ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import { mintCallId, randomId } from '../../../../runtime/ids.ts'
import { SESSION_TTL_SECONDS, type SessionStore } from '../../../../runtime/store/session-store.ts'
import type { ReplyChannel, ReplyWriter, ServeContext } from '../../served-format.ts'
import { storeCalls } from '../../stored-calls.ts'
import { errorBody, STOP_REASONS, writeUsage } from '../outcome.ts'
import { blockIn, WIRE_NAMES } from '../server-blocks.ts'
import { blocksIn, FORMAT, frame, type Prompt } from '../wire.ts'
import { BlockStream } from './block-stream.ts'
import { CitedBlocks } from './cited-blocks.ts'
import { type DeclaredTools, declaresType } from './read-tools.ts'
import type { ShownSources } from './shown-sources.ts'
import { type CallState, isOwnServerId, packResult, type ThinkingState, wireIdOf } from './turn-state.ts'
import { DIRECT, writeServerCall, writeServerResult } from './write-server-blocks.ts'

/** The part of `usage` that a stream sends only at its start. */
const fixedUsage = (written: number) => ({
  cache_creation: { ephemeral_5m_input_tokens: written, ephemeral_1h_input_tokens: 0 },
  service_tier: 'standard',
  inference_geo: null,
  speed: null,
})

export interface WriterOptions {
  wire: Prompt
  declared: DeclaredTools
  sources: ShownSources
  earlier(wireId: string): CallState | undefined
  context: ServeContext
}

export class MessagesWriter implements ReplyWriter {
  readonly #options: WriterOptions
  readonly #channel: ReplyChannel
  readonly #sessionStore: SessionStore
  readonly #blocks: BlockStream
  readonly #answer: CitedBlocks
  readonly #showsThinking: boolean
  /** Calls to store because no seal contains them, by their id on the wire. */
  readonly #toStore = new Map<string, CallState>()
  readonly #storedSignatures = new Set<Opaque | undefined>()
  #hidden: ReasoningPart[] = []
  #thought = ''
  #ranCode = false

  constructor(options: WriterOptions, channel: ReplyChannel) {
    const { wire, context, sources, declared } = options
    const head = {
      id: `msg_${randomId()}`,
      type: 'message',
      role: 'assistant',
      model: wire.model,
      content: [],
      stop_reason: null,
      stop_sequence: null,
      stop_details: null,
      container: null,
      diagnostics: null,
      usage: Object.assign(writeUsage(usageOf(), false), fixedUsage(0)),
    }
    this.#options = options
    this.#channel = channel
    this.#sessionStore = context.sessionStore(true)
    this.#blocks = new BlockStream(channel, head, wire.stream ?? false)
    this.#answer = new CitedBlocks(this.#blocks, this.#sessionStore, sources, declared.citesPages)
    this.#showsThinking = Boolean(wire.thinking) && wire.thinking?.type !== 'disabled'
  }

  emit(event: TurnEvent): void {
    if (event.type === 'text') this.#answer.add(event.text)
    else if (event.type === 'cite') this.#answer.cite(event)
    else if (event.type === 'reasoning') this.#think(event.text)
    else if (event.type === 'reasoning_end') this.#endThought(event.opaque)
    else if (event.type === 'call_delta') this.#blocks.append(event.arguments)
    else if (event.type === 'call_end') this.#blocks.stop()
    else if (event.type === 'call_start') {
      this.#answer.endRun()
      this.#hidden = []
      this.#blocks.start({ type: 'tool_use', id: event.id, name: event.name, input: {}, caller: DIRECT }, 'input')
    } else if (event.type === 'server_call') this.#addCall(event.call)
    else if (event.type === 'server_result') this.#addResult(event.call, event.result)
    else if (event.type === 'foreign' && event.part.format === FORMAT) {
      this.#answer.endRun()
      for (const block of blocksIn([event.part.value])) this.#blocks.add(block)
    }
  }

  keepAlive(): void {
    this.#blocks.send({ type: 'ping' })
  }

  async finish({ parts, stopReason, stopSequence, usage, extras }: TurnResult): Promise<void> {
    this.#answer.endRun()
    const left = parts.filter((part) => part.type !== 'reasoning' || !this.#storedSignatures.has(part.opaque))
    await Promise.all([
      storeCalls(left, this.#sessionStore, !this.#showsThinking),
      ...[...this.#toStore, ...this.#answer.toStore].map(([id, state]) => this.#sessionStore.set(id, state)),
    ])

    const { search, fetch } = this.#options.declared.serverTools
    const delta = {
      stop_reason: STOP_REASONS[stopReason],
      stop_sequence: stopSequence ?? null,
      stop_details: extras?.[FORMAT]?.stop_details ?? null,
      container: this.#ranCode ? newContainer() : null,
    }
    this.#blocks.end(delta, writeUsage(usage, Boolean(search ?? fetch)), fixedUsage(usage.cacheWriteTokens))
  }

  fail(error: DoornoteError): void {
    this.#channel.write(frame(errorBody(error, this.#options.context.requestId)))
  }

  #think(text: string) {
    if (this.#showsThinking && this.#blocks.openType !== 'thinking') {
      this.#answer.endRun()
      this.#blocks.start({ type: 'thinking', thinking: '', signature: '' }, 'thinking')
    }
    if (!this.#showsThinking || this.#options.wire.thinking?.display === 'omitted') this.#thought += text
    else if (text) this.#blocks.append(text)
  }

  #endThought(opaque: Opaque | undefined) {
    const text = this.#thought
    this.#thought = ''
    if (!this.#showsThinking) {
      if (opaque) this.#hidden.push({ type: 'reasoning', text, opaque })
      return
    }
    const seal = this.#sessionStore.seal({ opaque, text: text || undefined } satisfies ThinkingState)
    if (opaque?.data.redacted && this.#blocks.openType !== 'thinking') {
      this.#answer.endRun()
      this.#blocks.add({ type: 'redacted_thinking', data: seal })
      return
    }
    this.#think('')
    this.#blocks.sign(seal)
    this.#blocks.stop()
  }

  #addCall(call: ServerCallPart) {
    this.#answer.endRun()
    this.#blocks.add(writeServerCall(call))
    if (blockIn(call.opaque)) return
    const reasoning = this.#hidden.length > 0 ? this.#hidden.splice(0) : undefined
    for (const { opaque } of reasoning ?? []) this.#storedSignatures.add(opaque)
    const declared = call.tool !== 'search_documents' && declaresType(this.#options.wire, WIRE_NAMES[call.tool])
    this.#toStore.set(wireIdOf(call), { call, reasoning, declared: declared && call.tool !== 'filter_sources' })
  }

  #addResult(call: ServerCallPart, result: ServerResultPart) {
    const { declared, sources, earlier } = this.#options
    const id = wireIdOf(call)
    const isOwn = isOwnServerId(id)
    const state = { call, reasoning: (this.#toStore.get(id) ?? earlier(id))?.reasoning, result: packResult(result) }
    if (isOwn) this.#toStore.set(id, state)
    // The first seal contains the whole call. The others contain only an index, to detect tampering.
    const sealAt = (index: number) => {
      this.#toStore.delete(id)
      return this.#sessionStore.seal(index === 0 ? state : index)
    }
    this.#answer.endRun()
    this.#blocks.add(writeServerResult(call, result, { citesPages: declared.citesPages, sealAt }))
    sources.addResult(result, isOwn ? id : undefined)
    this.#ranCode ||= isOwn && call.tool === 'filter_sources'
  }
}

/** Clients expect a container with code blocks. It has no state, so its id is ignored in later requests. */
function newContainer() {
  return { id: mintCallId('container'), expires_at: new Date(Date.now() + SESSION_TTL_SECONDS * 1000).toISOString() }
}
