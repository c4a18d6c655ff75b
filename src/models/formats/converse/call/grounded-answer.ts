import type { TurnEvent } from '../../../../core/event.ts'
import { parseObject, stringIn } from '../../../../core/json.ts'
import type { ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import { type Citation, providerCitation } from '../../../../core/source.ts'
import { randomId } from '../../../../runtime/ids.ts'
import type { WireCitation } from '../wire.ts'

interface GroundingOptions {
  issuer: string
  /** False where the answer must stay as the model wrote it, as JSON must. */
  cites: boolean
  /** Whether a result must list its sources. It and all later events are then buffered until the end. */
  waitsForSources: boolean
  emit(event: TurnEvent): void
}

/**
 * Turns Nova's own searches and citations into events. Nova hides what a search found, so the pages that the answer
 * cites are used as the results. Every event of the reply passes through here, to keep the order.
 */
export class GroundedAnswer {
  searches = 0
  readonly #options: GroundingOptions
  readonly #unanswered = new Map<string, ServerCallPart>()
  #lastResult: ServerResultPart | undefined
  readonly #listed = new Set<string>()
  /** The citations of the latest claim, by URL. */
  readonly #citations = new Map<string, Citation>()
  #buffer: TurnEvent[] | undefined
  readonly #numbers = new Map<string, number>()

  constructor(options: GroundingOptions) {
    this.#options = options
  }

  emit(event: TurnEvent): void {
    if (this.#citations.size > 0) this.#endClaim()
    if (this.#buffer) this.#buffer.push(event)
    else this.#options.emit(event)
  }

  addCall(toolUseId: string, input: string): void {
    const query = parseObject(input)?.query
    const call: ServerCallPart = {
      type: 'server_call',
      id: randomId(),
      tool: 'web_search',
      input: { query: typeof query === 'string' ? query : '' },
      opaque: { issuer: this.#options.issuer, data: {} },
    }
    this.#unanswered.set(toolUseId, call)
    this.emit({ type: 'server_call', call })
  }

  addResult(toolUseId: string, failed: boolean): void {
    const call = this.#unanswered.get(toolUseId)
    if (!call) return
    this.#unanswered.delete(toolUseId)
    const { id: callId, tool, opaque } = call
    const result: ServerResultPart = { type: 'server_result', callId, tool, sources: [], opaque }
    if (failed) result.error = { code: 'search_failed', message: "Nova's web grounding failed." }
    else {
      this.searches++
      this.#lastResult = result
      this.#listed.clear()
      if (this.#options.waitsForSources) this.#buffer ??= []
    }
    this.emit({ type: 'server_result', call, result })
  }

  /** Nova does not always show a result block, and every format pairs a call with one. */
  closeCalls(): void {
    for (const toolUseId of this.#unanswered.keys()) this.addResult(toolUseId, false)
  }

  addCitation(wire: WireCitation): void {
    const { url, domain } = wire.location?.web ?? {}
    if (typeof url !== 'string' || this.#citations.has(url)) return
    const title = stringIn(wire.title) ?? stringIn(domain) ?? url
    const passage = wire.sourceContent?.map(({ text }) => text ?? '').join(' ')
    if (this.#options.cites)
      this.#citations.set(url, { ...providerCitation(url, title, passage), extras: { converse: wire } })
    const sources = this.#lastResult?.sources
    if (!sources || this.#listed.has(url)) return
    this.#listed.add(url)
    const number = this.#numbers.get(url) ?? this.#numbers.size + 1
    this.#numbers.set(url, number)
    const passages = passage ? [{ text: passage }] : []
    sources.push({ number, url, title, retrievedAt: new Date().toISOString(), passages })
  }

  end(): void {
    this.closeCalls()
    if (this.#citations.size > 0) this.#endClaim()
    for (const event of this.#buffer ?? []) this.#options.emit(event)
  }

  /** Several citations may follow one claim, so it ends only when something else comes. */
  #endClaim() {
    const citations = [...this.#citations.values()]
    this.#citations.clear()
    this.emit({ type: 'cite', citations, marker: '', markerKind: 'none' })
  }
}
