import type { TurnEvent } from '../../../../core/event.ts'
import { countIn, type JsonObject, objectIn, objectsIn, stringIn } from '../../../../core/json.ts'
import type { ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import type { Source } from '../../../../core/source.ts'
import { randomId } from '../../../../runtime/ids.ts'

type Page = Pick<Source, 'url' | 'title'>

const stringsIn = (list: unknown) => (Array.isArray(list) ? list.flatMap((item) => stringIn(item) ?? []) : [])

/**
 * An answer with Google's grounding. Google says only at the end what it searched and which words each page supports,
 * so the text is collected, and then emitted after its searches and with its citations in place.
 */
export class GroundedAnswer {
  readonly #issuer: string
  #text = ''
  #bytes = 0
  /** The bytes before each part of a reply that is one body. A stream's offsets are into all its text. */
  readonly #partStarts: number[] = []
  readonly #pages: (Page | undefined)[] = []
  readonly #supports: JsonObject[] = []
  readonly #queries = new Set<string>()
  readonly #fetched = new Map<string, boolean>()
  /** The `toolCall` and `toolResponse` parts, which Google wants back. */
  readonly #records: JsonObject[] = []
  #searchEntryPoint: unknown

  constructor(issuer: string) {
    this.#issuer = issuer
  }

  addText(text: string, partIndex: number | undefined): void {
    if (partIndex !== undefined) this.#partStarts[partIndex] = this.#bytes
    this.#text += text
    this.#bytes += Buffer.byteLength(text)
  }

  addRecord(part: JsonObject): void {
    this.#records.push(part)
    for (const query of stringsIn(objectIn(objectIn(part.toolCall).args).queries)) this.#queries.add(query)
  }

  /** In a stream each chunk lists only its new pages, and the indices count all of them. */
  addMetadata({ groundingMetadata, urlContextMetadata }: JsonObject): void {
    const { webSearchQueries, groundingChunks, groundingSupports, searchEntryPoint } = objectIn(groundingMetadata)
    for (const query of stringsIn(webSearchQueries)) this.#queries.add(query)
    for (const { web } of objectsIn(groundingChunks)) {
      const { uri: url, title } = objectIn(web)
      this.#pages.push(typeof url === 'string' ? { url, title: stringIn(title) ?? url } : undefined)
    }
    for (const support of objectsIn(groundingSupports)) this.#supports.push(support)
    this.#searchEntryPoint ??= searchEntryPoint
    for (const { retrievedUrl, urlRetrievalStatus } of objectsIn(objectIn(urlContextMetadata).urlMetadata))
      if (typeof retrievedUrl === 'string')
        this.#fetched.set(retrievedUrl, urlRetrievalStatus === 'URL_RETRIEVAL_STATUS_SUCCESS')
  }

  get counts() {
    return { searches: this.#queries.size, fetches: [...this.#fetched.values()].filter(Boolean).length }
  }

  *events(): Generator<TurnEvent> {
    yield* this.#calls()
    const bytes = Buffer.from(this.#text)
    let at = 0
    for (const { start, end, pages } of this.#claims(bytes)) {
      if (start > at) {
        yield { type: 'text', text: bytes.toString('utf8', at, start) }
        yield { type: 'cite', citations: [], marker: '', markerKind: 'none' }
      }
      yield { type: 'text', text: bytes.toString('utf8', Math.max(at, start), end) }
      // Google gives no text of the page.
      const citations = [...pages.values()].map((page) => ({ ...page, quote: '' }))
      yield { type: 'cite', citations, marker: '', markerKind: 'none' }
      at = end
    }
    if (at < bytes.length) yield { type: 'text', text: bytes.toString('utf8', at) }
  }

  /** Google does not say which query found a page, so the last search lists them all. */
  *#calls(): Generator<TurnEvent> {
    const retrievedAt = new Date().toISOString()
    const pages = new Map(this.#pages.flatMap((page) => (page ? [[page.url, page] as const] : [])))
    for (const [url, isRead] of this.#fetched) if (isRead && !pages.has(url)) pages.set(url, { url, title: url })
    const sources = [...pages.values()].map((page, index) => ({
      number: index + 1,
      ...page,
      retrievedAt,
      passages: [],
    }))
    const found = sources.filter(({ url }) => !this.#fetched.has(url))
    const queries = this.#queries.size === 0 && found.length > 0 && !this.#fetched.size ? [''] : [...this.#queries]
    let parts: JsonObject[] | undefined = this.#records
    const issuer = this.#issuer
    function* ran(input: ServerCallPart['input'], outcome: Pick<ServerResultPart, 'sources' | 'error'>, data = {}) {
      const tool = input.url ? 'fetch_url' : 'web_search'
      const call: ServerCallPart = {
        type: 'server_call',
        id: randomId(),
        tool,
        input,
        opaque: { issuer, data: { parts } },
      }
      const result: ServerResultPart = {
        type: 'server_result',
        callId: call.id,
        tool,
        ...outcome,
        opaque: { issuer, data },
      }
      parts = undefined
      yield { type: 'server_call', call } as const
      yield { type: 'server_result', call, result } as const
    }
    for (const query of queries.slice(0, -1)) yield* ran({ query }, { sources: [] })
    for (const query of queries.slice(-1))
      yield* ran({ query }, { sources: found }, { searchEntryPoint: this.#searchEntryPoint })
    for (const [url, isRead] of this.#fetched) {
      const error = { code: 'page_unreachable', message: 'Google could not read the page.' } as const
      yield* ran({ url }, { sources: sources.filter((source) => source.url === url), ...(!isRead && { error }) })
    }
  }

  /** The supported spans in order, with those that end together joined. */
  #claims(bytes: Buffer) {
    const claims = new Map<number, { start: number; end: number; pages: Map<string, Page> }>()
    for (const { segment, groundingChunkIndices: indices } of this.#supports) {
      const span = this.#spanOf(objectIn(segment), bytes)
      const pages = Array.isArray(indices) ? indices.flatMap((index) => this.#pages[Number(index)] ?? []) : []
      if (span.end <= span.start || pages.length === 0) continue
      const claim = claims.get(span.end) ?? { ...span, pages: new Map() }
      for (const page of pages) claim.pages.set(page.url, page)
      claims.set(span.end, claim)
    }
    return [...claims.values()].sort((a, b) => a.end - b.end)
  }

  /** Zeros are left out. Where the offsets miss the segment's own text, the text wins. */
  #spanOf({ partIndex, startIndex, endIndex, text }: JsonObject, bytes: Buffer) {
    const offset = this.#partStarts[countIn(partIndex)] ?? 0
    const [start = 0, end = 0] = [startIndex, endIndex].map((index) => characterStart(bytes, offset + countIn(index)))
    const wanted = stringIn(text)?.toWellFormed()
    const found = wanted && bytes.toString('utf8', start, end) !== wanted ? bytes.indexOf(wanted) : -1
    return wanted && found >= 0 ? { start: found, end: found + Buffer.byteLength(wanted) } : { start, end }
  }
}

/** The first offset from `at` on that is not inside a character. */
function characterStart(bytes: Buffer, at: number): number {
  let start = Math.min(at, bytes.length)
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++
  return start
}
