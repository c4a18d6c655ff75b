import { append } from '../../../../core/append.ts'
import type { CiteEvent } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import type { ServerCallPart, ServerResultPart } from '../../../../core/message.ts'

const URL_STATUSES: Record<string, string> = { page_blocked: 'PAYWALL', address_blocked: 'UNSAFE' }

/** What stays in the text where the model cited. Google's answers have no markers, but an address may be part of a sentence. */
export function citeText({ citations, marker, markerKind, json }: CiteEvent): string {
  if (json) return json.shown
  const isWords = markerKind === 'link' ? !/^\s*\(?\[\W*\d+\W*\]/.test(marker) : /^\s*http/.test(marker)
  return citations.length === 0 || isWords ? marker : ''
}

/** A turn's searches, pages and citations, as Google reports its own. Offsets are UTF-8 bytes of the whole answer. */
export class Grounding {
  readonly #queries: string[] = []
  readonly #chunks = new Map<string, { index: number; title: string }>()
  readonly #supports: (JsonObject & { segment: JsonObject })[] = []
  readonly #statuses = new Map<string, string>()
  readonly #errors: JsonObject[] = []
  readonly #masked = new Set<string>()
  #searchEntryPoint: unknown
  /** The text since the last claim ended, and the bytes before it. */
  #claim = ''
  #start = 0

  addText(text: string): void {
    this.#claim = append(this.#claim, text)
  }

  /** In JSON, the claim is only the end of the text since the last one. */
  endClaim({ citations = [], json }: Partial<CiteEvent> = {}): void {
    const claim = json ? this.#claim.slice(-(json.claim + json.shown).length) : this.#claim
    this.#start += Buffer.byteLength(this.#claim)
    this.#claim = ''
    const start = this.#start - Buffer.byteLength(claim)
    if (citations.length === 0) return
    // A marker before a full stop leaves that stop to begin the next claim.
    const lead = /^(?:[.!?。]+(?=\s|$))?\s*/.exec(claim)?.[0] ?? ''
    const text = claim.slice(lead.length).trimEnd()
    const startIndex = start + Buffer.byteLength(lead)
    this.#supports.push({
      segment: { startIndex, endIndex: startIndex + Buffer.byteLength(text), text },
      groundingChunkIndices: citations.map((citation) => this.#indexOf(citation)),
      doornote: citations.map(({ quote, match, snippet }) => ({ quote, match, snippet })),
    })
  }

  addResult(
    { tool, input }: ServerCallPart,
    { sources, error, opaque }: ServerResultPart,
    masked: string[] = [],
  ): void {
    this.endClaim()
    if (tool === 'web_search' && input.query && !error) this.#queries.push(input.query)
    if (tool === 'fetch_url' && input.url)
      this.#statuses.set(input.url, error ? (URL_STATUSES[error.code] ?? 'ERROR') : 'SUCCESS')
    if (error) this.#errors.push({ tool, ...input, ...error })
    for (const source of sources) this.#indexOf(source)
    for (const kind of masked) this.#masked.add(kind)
    this.#searchEntryPoint ??= opaque?.data.searchEntryPoint
  }

  /** For the candidate, whose answer is the part at `partIndex`. */
  fieldsFor(partIndex: number): JsonObject {
    const groundingChunks = [...this.#chunks].map(([uri, { title }]) => ({ web: { uri, title } }))
    const urlMetadata = [...this.#statuses].map(([retrievedUrl, status]) => ({
      retrievedUrl,
      urlRetrievalStatus: `URL_RETRIEVAL_STATUS_${status}`,
    }))
    const groundingMetadata = {
      webSearchQueries: this.#queries,
      searchEntryPoint: this.#searchEntryPoint,
      groundingChunks,
      groundingSupports: this.#supports.map(({ segment, ...rest }) => ({
        segment: partIndex > 0 ? { partIndex, ...segment } : segment,
        ...rest,
      })),
    }
    return {
      ...((this.#queries.length > 0 || groundingChunks.length > 0) && { groundingMetadata }),
      ...(urlMetadata.length > 0 && { urlContextMetadata: { urlMetadata } }),
    }
  }

  /** What Google's types have no field for. */
  get own(): JsonObject | undefined {
    if (this.#errors.length === 0 && this.#masked.size === 0) return undefined
    return {
      ...(this.#errors.length > 0 && { errors: this.#errors }),
      ...(this.#masked.size > 0 && { masked: [...this.#masked] }),
    }
  }

  #indexOf({ url, title }: { url: string; title: string }): number {
    const chunk = this.#chunks.get(url) ?? { index: this.#chunks.size, title }
    this.#chunks.set(url, chunk)
    return chunk.index
  }
}
