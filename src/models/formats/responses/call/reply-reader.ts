import type { EventSink, StopReason } from '../../../../core/event.ts'
import { isObject, type JsonObject, objectsIn, stringIn } from '../../../../core/json.ts'
import { randomId } from '../../../../runtime/ids.ts'
import { brokenReply } from '../../upstream-errors.ts'
import { customArguments, type ToolDeclaration } from '../flat-tools.ts'
import { readSearch } from '../search-item.ts'
import { FORMAT, type Item } from '../wire.ts'
import { CitedText } from './cited-text.ts'
import { failureIn, LAST_EVENTS } from './read-outcome.ts'

export interface ReaderOptions {
  issuer: string
  /** Whether the provider searches, so that its text may be annotated. */
  hosted: boolean
  declarations: ReadonlyMap<string, ToolDeclaration>
}

interface ActiveItem {
  index: unknown
  type: unknown
  /** The length of the emitted text of each part: of a message's content, of reasoning, or of a call's arguments. */
  emitted: number[]
  annotations: number
}

/**
 * Turns a reply's events, or a whole reply, into events in which parts never interleave. One item is active at a time;
 * text that its deltas omitted, and any item streamed at the same time, is read from the finished item.
 */
export class ReplyReader {
  response: JsonObject | undefined
  readonly #sink: EventSink
  readonly #options: ReaderOptions
  readonly #finished = new Set<unknown>()
  readonly #waiting: [index: unknown, item: Item][] = []
  #active: ActiveItem | undefined
  #cited: CitedText | undefined
  #part = 0
  #phase: unknown
  #hasCalls = false
  #refused = false

  constructor(sink: EventSink, options: ReaderOptions) {
    this.#sink = sink
    this.#options = options
    if (options.hosted) this.#cited = new CitedText(sink)
  }

  get stopReason(): StopReason {
    const { status, incomplete_details: details } = this.response ?? {}
    if (status === 'incomplete') return isObject(details) && details.reason === 'content_filter' ? 'refusal' : 'length'
    return this.#hasCalls ? 'tool_calls' : this.#refused ? 'refusal' : 'end'
  }

  read(event: JsonObject): void {
    const { type, output_index: index, delta, item } = event
    if (typeof delta === 'string') this.#readDelta(event, delta)
    else if (type === 'response.output_item.added' && isObject(item)) this.#active ??= this.#open(index, item)
    else if (type === 'response.output_item.done' && isObject(item)) this.#finish(index, item)
    else if (type === 'response.output_text.annotation.added' && isObject(event.annotation)) {
      if (this.#active && this.#active.index === index) this.#annotate(this.#active, event.annotation)
    } else if (type === 'error' || event.error) throw failureIn(event)
    else if (LAST_EVENTS.has(String(type))) this.readWhole(isObject(event.response) ? event.response : {})
  }

  readWhole(response: JsonObject): void {
    if (response.error || response.status === 'failed') throw failureIn(response)
    const output = objectsIn(response.output)
    // Some servers give streamed items other indexes than in the final response, so the two are not mixed.
    const readsOutput = this.#finished.size === 0 || this.#active !== undefined
    for (const [index, item] of readsOutput ? output.entries() : [])
      if (!this.#finished.has(index)) this.#finish(index, item)
    if (this.#active) this.#finish(this.#active.index, { type: this.#active.type })
    this.response = response
  }

  #readDelta({ type, output_index: index, content_index, summary_index }: JsonObject, delta: string) {
    if (!this.#active && type === 'response.output_text.delta') this.#active = this.#open(index, { type: 'message' })
    const active = this.#active
    if (!active || active.index !== index) return
    const part = Number(summary_index ?? content_index) || 0
    if (active.type === 'message') this.#addText(active, part, delta)
    else if (active.type === 'reasoning') this.#addReasoning(active, part, delta)
    else if (active.type === 'function_call') this.#addArguments(active, delta)
  }

  /** Undefined for an item that is only read whole. */
  #open(index: unknown, item: Item): ActiveItem | undefined {
    const { type } = item
    if (type === 'message') this.#updatePhase(item)
    else if (type === 'function_call' && item.name) this.#startCall(item)
    else if (type !== 'reasoning') return undefined
    this.#part = 0
    return { index, type, emitted: [], annotations: 0 }
  }

  #finish(index: unknown, item: Item) {
    this.#finished.add(index)
    if (this.#active && this.#active.index !== index) {
      this.#waiting.push([index, item])
      return
    }
    const active = this.#active ?? this.#open(index, item)
    this.#active = undefined
    if (!active) this.#readOther(item)
    else if (active.type === 'message') this.#finishMessage(active, item)
    else if (active.type === 'reasoning') this.#finishReasoning(active, item)
    else {
      this.#addArguments(active, stringIn(item.arguments)?.slice(active.emitted[0]) ?? '')
      this.#sink.emit({ type: 'call_end' })
    }
    for (const each of this.#waiting.splice(0)) this.#finish(...each)
  }

  #finishMessage(active: ActiveItem, item: Item) {
    for (const [part, { text, refusal, annotations }] of objectsIn(item.content).entries()) {
      if (refusal) this.#refused = true
      if (part < this.#part) continue
      this.#enterPart(active, part)
      for (const annotation of objectsIn(annotations).slice(active.annotations)) this.#annotate(active, annotation)
      this.#addText(active, part, (stringIn(text) ?? stringIn(refusal) ?? '').slice(active.emitted[part]))
    }
    this.#endPart()
  }

  #finishReasoning(active: ActiveItem, item: Item) {
    const { summary, content, encrypted_content: encrypted } = item
    if (active.emitted.length === 0) {
      const parts = objectsIn(summary).length > 0 ? objectsIn(summary) : objectsIn(content)
      for (const [part, { text }] of parts.entries()) this.#addReasoning(active, part, stringIn(text) ?? '')
    }
    const opaque = encrypted || objectsIn(content).length > 0 ? { issuer: this.#options.issuer, data: item } : undefined
    if (opaque || active.emitted.length > 0) this.#sink.emit({ type: 'reasoning_end', opaque })
  }

  #readOther(item: Item) {
    if (item.type === 'custom_tool_call') {
      this.#startCall(item)
      this.#sink.emit({ type: 'call_delta', arguments: customArguments(stringIn(item.input) ?? '') })
      this.#sink.emit({ type: 'call_end' })
    } else if (item.type === 'web_search_call') {
      const { results, ...data } = item
      const opaque = { issuer: this.#options.issuer, data }
      const { call, result } = readSearch(item, randomId(), opaque, new Date().toISOString())
      this.#sink.emit({ type: 'server_call', call })
      this.#sink.emit({ type: 'server_result', call, result })
    } else {
      const name = `An item of type ${JSON.stringify(item.type)}`
      const forClient = item.type === 'mcp_approval_request' || (Boolean(item.call_id) && item.execution !== 'server')
      this.#sink.emit({ type: 'foreign', part: { type: 'foreign', format: FORMAT, name, value: item }, forClient })
    }
  }

  #updatePhase({ phase = null }: Item) {
    if (phase === (this.#phase ?? null)) return
    this.#phase = phase
    this.#sink.emit({ type: 'text_start', extras: { [FORMAT]: { phase: phase ?? undefined } } })
  }

  #startCall({ call_id: id, name, namespace }: Item) {
    if (!name || typeof name !== 'string') throw brokenReply('has a call with no name')
    const [flat] =
      [...this.#options.declarations].find(
        ([, declaration]) =>
          declaration.declared.name === name && declaration.namespace?.name === (namespace ?? undefined),
      ) ?? []
    this.#hasCalls = true
    this.#sink.emit({ type: 'call_start', id: stringIn(id) ?? `call_${randomId()}`, name: flat ?? name })
  }

  #addArguments(active: ActiveItem, text: string) {
    active.emitted[0] = (active.emitted[0] ?? 0) + text.length
    if (text) this.#sink.emit({ type: 'call_delta', arguments: text })
  }

  #addReasoning(active: ActiveItem, part: number, text: string) {
    if (!text) return
    const startsPart = active.emitted.length > 0 && active.emitted[part] === undefined
    active.emitted[part] = (active.emitted[part] ?? 0) + text.length
    this.#sink.emit({ type: 'reasoning', text: startsPart ? `\n\n${text}` : text })
  }

  #addText(active: ActiveItem, part: number, text: string) {
    if (!text) return
    this.#enterPart(active, part)
    active.emitted[part] = (active.emitted[part] ?? 0) + text.length
    if (this.#cited) this.#cited.write(text)
    else this.#sink.emit({ type: 'text', text })
  }

  #annotate(active: ActiveItem, annotation: JsonObject) {
    active.annotations++
    this.#cited?.annotate(annotation)
  }

  /** Annotations count from the start of their own content part. */
  #enterPart(active: ActiveItem, part: number) {
    if (part === this.#part) return
    this.#endPart()
    this.#part = part
    active.annotations = 0
  }

  #endPart() {
    this.#cited?.end()
    this.#cited &&= new CitedText(this.#sink)
  }
}
