import { append } from '../core/append.ts'
import type { EventSink, TurnEvent } from '../core/event.ts'
import type { Opaque, Part, ReasoningPart, ServerCallPart, TextPart, ToolCallPart } from '../core/message.ts'
import type { ServerToolName } from '../core/tool.ts'
import { createCiter } from '../evidence/citer.ts'
import { PRIVATE_OPENER } from '../evidence/citing/markers.ts'
import { createJsonCiter } from '../evidence/json-citer.ts'
import { mintCallId } from '../runtime/ids.ts'
import type { Toolbox } from '../tools/toolbox.ts'

const STARTS_JSON = /^\s*[{["]/
const MAX_LEADING_SPACE = 100

export interface RoundRules {
  toolbox: Toolbox
  sink: EventSink
  callIdPrefix: string
  /** `until_call` shows the text only if a call follows it: otherwise the model ignored a forced call. */
  text: 'show' | 'until_call' | 'hide'
  /** False where the provider searches, and makes its own citations. */
  cites: boolean
  /** The client parses the text as JSON, so nothing may be added to it. */
  isJson: boolean
  /** Whether a call to a server tool is taken. Otherwise it is dropped, and never reaches the client. */
  takes(tool: ServerToolName): boolean
  /** Hears of each call to a server tool as soon as its arguments are whole, with its index in the round. */
  onServerCall(call: ServerCallPart, index: number): void
  /** False when the client declared no tool, so that it could not answer any call. */
  clientAnswersCalls: boolean
}

/** Filters one round of model output for the client: takes out our calls, cites the text, and records it all. */
export class Round implements EventSink {
  parts: Part[] = []
  readonly serverCalls: ServerCallPart[] = []
  /** Whether the model has sent anything. Until then, the round can be tried again. */
  started = false
  hasClientCall = false
  droppedCall = false
  hasCitation = false
  readonly #rules: RoundRules
  #held: boolean
  #highSurrogate = ''
  #text: TextPart | undefined
  /** Whether the JSON answer has begun. */
  #textIsJson = false
  #textExtras: TextPart['extras']
  #reasoning: ReasoningPart | undefined
  #call: { part: ToolCallPart; tool: ServerToolName | undefined; isClients: boolean } | undefined
  #citer: ReturnType<typeof createCiter> | undefined

  constructor(rules: RoundRules) {
    this.#rules = rules
    this.#held = rules.text !== 'show'
  }

  get hasText(): boolean {
    return this.parts.some((part) => part.type === 'text' && part.text.trim() !== '')
  }

  drained() {
    return this.#rules.sink.drained()
  }

  emit(piece: TurnEvent): void {
    this.started = true
    const event = this.#inWholeCharacters(piece)
    if (event.type === 'text') this.#addText(event.text)
    else if (event.type === 'text_signature') this.#signText(event.opaque)
    else if (event.type === 'call_start') this.#startCall(event.id, event.name)
    else if (event.type === 'call_delta' || event.type === 'call_end') this.#continueCall(event)
    else {
      const json = event.type === 'cite' && this.#rules.isJson && { claim: this.#text?.text ?? '', shown: event.marker }
      this.#record(event)
      this.#rules.sink.emit(json ? { ...event, json } : event)
    }
  }

  /** Call when the model has finished. */
  end(): void {
    this.#endText()
    if (this.#held) this.parts = this.parts.filter((part) => part.type !== 'text')
    const ids = this.parts.flatMap((part) =>
      part.type === 'server_call' || part.type === 'tool_call' ? [part.id] : [],
    )
    if (ids.length > 1) for (const call of this.serverCalls) call.round = ids
  }

  /** Adds a call to a server tool: the model's own, or one made on its behalf. */
  addServerCall(tool: ServerToolName, made: ToolCallPart, unasked = false): void {
    const call = this.#rules.toolbox.admit(tool, made)
    if (!call) this.droppedCall = true
    else {
      if (unasked) call.unasked = true
      this.parts.push(call)
      this.serverCalls.push(call)
      this.#rules.sink.emit({ type: 'server_call', call })
      this.#rules.onServerCall(call, this.serverCalls.length - 1)
    }
  }

  /** An upstream may cut through a surrogate pair. Codex refuses half of one, and Python never joins the two. */
  #inWholeCharacters(event: TurnEvent): TurnEvent {
    if (event.type !== 'text' && event.type !== 'reasoning' && event.type !== 'call_delta') return event
    const given = event.type === 'call_delta' ? event.arguments : event.text
    const cut = (given.charCodeAt(given.length - 1) & 0xfc00) === 0xd800
    if (!cut && !this.#highSurrogate) return event
    const text = this.#highSurrogate + (cut ? given.slice(0, -1) : given)
    this.#highSurrogate = cut ? given.slice(-1) : ''
    return event.type === 'call_delta' ? { ...event, arguments: text } : { ...event, text }
  }

  #addText(text: string) {
    if (!text) return
    if (!this.#text) {
      this.#text = { type: 'text', text: '', ...(this.#textExtras && { extras: this.#textExtras }) }
      this.parts.push(this.#text)
    }
    this.#text.text = append(this.#text.text, text)
    if (this.#held) return
    if (!this.#rules.isJson || this.#textIsJson) this.#show(text)
    else if (STARTS_JSON.test(this.#text.text.slice(0, MAX_LEADING_SPACE))) {
      this.#textIsJson = true
      this.#show(this.#text.text)
    }
  }

  /** Text in place of JSON is held. Before a server call it is a remark, which would spoil the JSON that follows. */
  #dropRemark() {
    if (!this.#rules.isJson || this.#textIsJson) return
    this.parts = this.parts.filter((part) => part !== this.#text)
    this.#text = undefined
  }

  #signText(opaque: Opaque) {
    const text = this.parts.findLast((part) => part.type === 'text')
    if (text) text.opaque = opaque
  }

  #show(text: string) {
    const { toolbox, sink, cites, isJson } = this.#rules
    if (cites && !this.#citer && (!toolbox.registry.isEmpty || text.includes(PRIVATE_OPENER)))
      this.#citer = (isJson ? createJsonCiter : createCiter)(toolbox.registry.all, (event) => {
        if (event.type === 'cite' && event.citations.length > 0) this.hasCitation = true
        sink.emit(event)
      })
    if (this.#citer) this.#citer.write(text)
    else sink.emit({ type: 'text', text })
  }

  #endText() {
    if (this.#text && this.#rules.isJson && !this.#textIsJson && !this.#held) this.#show(this.#text.text)
    this.#citer?.end()
    this.#citer = undefined
    this.#text = undefined
  }

  #startCall(id: string, name: string) {
    const { toolbox, sink, callIdPrefix, clientAnswersCalls, text } = this.#rules
    const tool = toolbox.toolNamed(name)
    if (tool) this.#dropRemark()
    if (this.#held && text === 'until_call') {
      this.#held = false
      this.#textIsJson = true
      for (const part of this.parts) if (part.type === 'text') this.#show(part.text)
    }
    this.#endText()
    const isClients = !tool && clientAnswersCalls
    // Models reuse ids such as `call_0`, so state for the next turn is stored under an id of our own.
    const ids = isClients ? { id: mintCallId(callIdPrefix), modelId: id } : { id }
    this.#call = { part: { type: 'tool_call', ...ids, name, arguments: '' }, tool, isClients }
    if (!isClients) return
    this.hasClientCall = true
    this.parts.push(this.#call.part)
    sink.emit({ type: 'call_start', id: ids.id, name })
  }

  #continueCall(event: Extract<TurnEvent, { type: 'call_delta' | 'call_end' }>) {
    if (!this.#call) return
    const { part, tool, isClients } = this.#call
    if (event.type === 'call_delta') part.arguments += event.arguments
    else if (event.opaque) part.opaque = event.opaque
    if (isClients) this.#rules.sink.emit(event)
    else if (event.type === 'call_end') {
      if (tool && this.#rules.takes(tool)) this.addServerCall(tool, part)
      else this.droppedCall = true
    }
  }

  #record(event: TurnEvent) {
    const claim = this.parts.at(-1)
    if (event.type === 'server_call') this.#dropRemark()
    this.#endText()
    if (event.type === 'cite' && claim?.type === 'text') {
      claim.text += event.marker
      if (event.citations.length > 0) claim.citations = [...(claim.citations ?? []), ...event.citations]
    }
    if (event.type === 'foreign' && event.forClient) this.hasClientCall = true
    if (event.type === 'text_start') this.#textExtras = event.extras
    else if (event.type === 'server_call') this.parts.push(event.call)
    else if (event.type === 'server_result') this.parts.push(event.result)
    else if (event.type === 'foreign') this.parts.push(event.part)
    else if (event.type === 'reasoning' || event.type === 'reasoning_end') {
      if (!this.#reasoning) {
        this.#reasoning = { type: 'reasoning', text: '' }
        this.parts.push(this.#reasoning)
      }
      if (event.type === 'reasoning') this.#reasoning.text = append(this.#reasoning.text, event.text)
      else {
        if (event.opaque) this.#reasoning.opaque = event.opaque
        this.#reasoning = undefined
      }
    }
  }
}
