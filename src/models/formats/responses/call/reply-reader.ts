import type { EventSink, StopReason } from '../../../../core/event.ts'
import { isObject, type JsonObject, objectsIn, stringIn } from '../../../../core/json.ts'
import { randomId } from '../../../../runtime/ids.ts'
import { brokenReply } from '../../upstream-errors.ts'
import { customArguments, type Origin } from '../flat-tools.ts'
import { readSearch } from '../search-item.ts'
import { FORMAT, type Item } from '../wire.ts'
import { CitedText } from './cited-text.ts'
import { failureIn, LAST_EVENTS } from './read-outcome.ts'

export interface ReaderSettings {
  issuer: string
  /** Whether the provider searches, so that its text may be annotated. */
  hosted: boolean
  origins: ReadonlyMap<string, Origin>
}

/** The item whose pieces are passed on as they come, and how much of it has been. */
interface Live {
  index: unknown
  type: unknown
  /** The length of what has been shown of each part: of a message's content, of reasoning, or of a call's arguments. */
  shown: number[]
  annotations: number
}

/**
 * Turns a reply's events, or a whole reply, into events in which parts never interleave. One item is live at a time;
 * whatever its deltas left out, and any item that came beside it, is taken from the finished item.
 */
export class ReplyReader {
  /** Set once the response has ended. */
  response: JsonObject | undefined
  readonly #sink: EventSink
  readonly #settings: ReaderSettings
  readonly #finished = new Set<unknown>()
  #waiting: [index: unknown, item: Item][] = []
  #live: Live | undefined
  #cited: CitedText | undefined
  #part = 0
  #phase: unknown
  #hasCalls = false
  #refused = false

  constructor(sink: EventSink, settings: ReaderSettings) {
    this.#sink = sink
    this.#settings = settings
  }

  get stopReason(): StopReason {
    const { status, incomplete_details: details } = this.response ?? {}
    if (status === 'incomplete') return isObject(details) && details.reason === 'content_filter' ? 'refusal' : 'length'
    return this.#hasCalls ? 'tool_calls' : this.#refused ? 'refusal' : 'end'
  }

  read(event: JsonObject): void {
    const { type, output_index: index, delta, item } = event
    if (typeof delta === 'string') this.#readDelta(event, delta)
    else if (type === 'response.output_item.added' && isObject(item)) this.#live ??= this.#open(index, item)
    else if (type === 'response.output_item.done' && isObject(item)) this.#finish(index, item)
    else if (type === 'response.output_text.annotation.added' && isObject(event.annotation)) {
      if (this.#live && this.#live.index === index) this.#annotate(this.#live, event.annotation)
    } else if (type === 'error' || event.error) throw failureIn(event)
    else if (LAST_EVENTS.has(String(type))) this.readWhole(isObject(event.response) ? event.response : {})
  }

  readWhole(response: JsonObject): void {
    if (response.error || response.status === 'failed') throw failureIn(response)
    const output = objectsIn(response.output)
    // Some servers number their streamed items otherwise than the response lists them, so they are not mixed.
    const inStep = this.#finished.size === 0 || this.#live !== undefined
    for (const [index, item] of inStep ? output.entries() : [])
      if (!this.#finished.has(index)) this.#finish(index, item)
    if (this.#live) this.#finish(this.#live.index, { type: this.#live.type })
    this.response = response
  }

  #readDelta({ type, output_index: index, content_index, summary_index }: JsonObject, delta: string) {
    if (!this.#live && type === 'response.output_text.delta') this.#live = this.#open(index, { type: 'message' })
    const live = this.#live
    if (!live || live.index !== index) return
    const part = Number(summary_index ?? content_index) || 0
    if (live.type === 'message') this.#say(live, part, delta)
    else if (live.type === 'reasoning') this.#think(live, part, delta)
    else if (live.type === 'function_call') this.#argue(live, delta)
  }

  /** Undefined for an item that is only read whole. */
  #open(index: unknown, item: Item): Live | undefined {
    const { type } = item
    if (type === 'message') this.#notePhase(item)
    else if (type === 'function_call' && item.name) this.#startCall(item)
    else if (type !== 'reasoning') return undefined
    this.#part = 0
    return { index, type, shown: [], annotations: 0 }
  }

  #finish(index: unknown, item: Item) {
    this.#finished.add(index)
    if (this.#live && this.#live.index !== index) {
      this.#waiting.push([index, item])
      return
    }
    const live = this.#live ?? this.#open(index, item)
    this.#live = undefined
    if (!live) this.#readOther(item)
    else if (live.type === 'message') this.#finishMessage(live, item)
    else if (live.type === 'reasoning') this.#finishReasoning(live, item)
    else {
      this.#argue(live, stringIn(item.arguments)?.slice(live.shown[0]) ?? '')
      this.#sink.emit({ type: 'call_end' })
    }
    const waiting = this.#waiting
    this.#waiting = []
    for (const each of waiting) this.#finish(...each)
  }

  #finishMessage(live: Live, item: Item) {
    for (const [part, { text, refusal, annotations }] of objectsIn(item.content).entries()) {
      if (refusal) this.#refused = true
      if (part < this.#part) continue
      this.#enter(live, part)
      for (const annotation of objectsIn(annotations).slice(live.annotations)) this.#annotate(live, annotation)
      this.#say(live, part, (stringIn(text) ?? stringIn(refusal) ?? '').slice(live.shown[part]))
    }
    this.#endPart()
  }

  #finishReasoning(live: Live, item: Item) {
    const { summary, content, encrypted_content: encrypted } = item
    if (live.shown.length === 0) {
      const parts = objectsIn(summary).length > 0 ? objectsIn(summary) : objectsIn(content)
      for (const [part, { text }] of parts.entries()) this.#think(live, part, stringIn(text) ?? '')
    }
    const opaque =
      encrypted || objectsIn(content).length > 0 ? { issuer: this.#settings.issuer, data: item } : undefined
    if (opaque || live.shown.length > 0) this.#sink.emit({ type: 'reasoning_end', opaque })
  }

  #readOther(item: Item) {
    if (item.type === 'custom_tool_call') {
      this.#startCall(item)
      this.#sink.emit({ type: 'call_delta', arguments: customArguments(stringIn(item.input) ?? '') })
      this.#sink.emit({ type: 'call_end' })
    } else if (item.type === 'web_search_call') {
      const { results, ...data } = item
      const opaque = { issuer: this.#settings.issuer, data }
      const { call, result } = readSearch(item, randomId(), opaque, new Date().toISOString())
      this.#sink.emit({ type: 'server_call', call })
      this.#sink.emit({ type: 'server_result', call, result })
    } else {
      const name = `An item of type ${JSON.stringify(item.type)}`
      const forClient = item.type === 'mcp_approval_request' || (Boolean(item.call_id) && item.execution !== 'server')
      this.#sink.emit({ type: 'foreign', part: { type: 'foreign', format: FORMAT, name, value: item }, forClient })
    }
  }

  #notePhase({ phase = null }: Item) {
    if (phase === (this.#phase ?? null)) return
    this.#phase = phase
    this.#sink.emit({ type: 'text_start', extras: { [FORMAT]: { phase: phase ?? undefined } } })
  }

  #startCall({ call_id: id, name, namespace }: Item) {
    if (!name || typeof name !== 'string') throw brokenReply('has a call with no name')
    const [flat] =
      [...this.#settings.origins].find(
        ([, origin]) => origin.declared.name === name && origin.namespace?.name === (namespace ?? undefined),
      ) ?? []
    this.#hasCalls = true
    this.#sink.emit({ type: 'call_start', id: stringIn(id) ?? `call_${randomId()}`, name: flat ?? name })
  }

  #argue(live: Live, text: string) {
    live.shown[0] = (live.shown[0] ?? 0) + text.length
    if (text) this.#sink.emit({ type: 'call_delta', arguments: text })
  }

  #think(live: Live, part: number, text: string) {
    if (!text) return
    const startsPart = live.shown.length > 0 && live.shown[part] === undefined
    live.shown[part] = (live.shown[part] ?? 0) + text.length
    this.#sink.emit({ type: 'reasoning', text: startsPart ? `\n\n${text}` : text })
  }

  #say(live: Live, part: number, text: string) {
    if (!text) return
    this.#enter(live, part)
    live.shown[part] = (live.shown[part] ?? 0) + text.length
    if (this.#settings.hosted) this.#citedText().write(text)
    else this.#sink.emit({ type: 'text', text })
  }

  #annotate(live: Live, annotation: JsonObject) {
    live.annotations++
    if (this.#settings.hosted) this.#citedText().annotate(annotation)
  }

  #citedText(): CitedText {
    this.#cited ??= new CitedText(this.#sink)
    return this.#cited
  }

  /** Annotations count from the start of their own content part. */
  #enter(live: Live, part: number) {
    if (part === this.#part) return
    this.#endPart()
    this.#part = part
    live.annotations = 0
  }

  #endPart() {
    this.#cited?.end()
    this.#cited = undefined
  }
}
