import { append } from '../../../../core/append.ts'
import type { CiteEvent } from '../../../../core/event.ts'
import type { Citation } from '../../../../core/source.ts'
import type { SessionStore } from '../../../../runtime/store/session-store.ts'
import { linkTo } from '../../linked-text.ts'
import { blockIn } from '../server-blocks.ts'
import type { Block } from '../wire.ts'
import type { BlockStream } from './block-stream.ts'
import type { ShownSources } from './shown-sources.ts'
import { type CitationState, writtenTextId } from './turn-state.ts'

/** Anthropic's limit for a search's `cited_text`. */
const QUOTE = /^.{0,150}/su

/** Writes an answer as a text block for each claim, since a citation covers its whole block. */
export class CitedBlocks {
  /** The model's original text, by store key, wherever the client's text differs and no seal records how. */
  readonly toStore = new Map<string, string>()
  readonly #blocks: BlockStream
  readonly #sessionStore: SessionStore
  readonly #sources: ShownSources
  readonly #citesPages: boolean
  #shown = ''
  #written = ''
  #lostMarker = false
  /** The block stays open until more text comes, because another marker may follow at once. */
  #claimEnded = false

  constructor(blocks: BlockStream, sessionStore: SessionStore, sources: ShownSources, citesPages: boolean) {
    this.#blocks = blocks
    this.#sessionStore = sessionStore
    this.#sources = sources
    this.#citesPages = citesPages
  }

  add(text: string): void {
    if (!text) return
    if (this.#claimEnded || this.#blocks.openType !== 'text') {
      this.#blocks.start({ type: 'text', text: '' }, 'text')
      this.#claimEnded = false
    }
    this.#written = append(this.#written, text)
    this.#show(text)
  }

  cite(event: CiteEvent): void {
    if (event.json) this.#citeInJson(event, event.json.shown)
    else this.#citeClaim(event)
  }

  #citeClaim({ citations, marker, markerKind }: CiteEvent) {
    const strips = markerKind === 'number' && citations.length > 0 && this.#blocks.openType === 'text'
    if (strips) this.#written += marker
    else this.add(marker)
    if (this.#blocks.openType !== 'text') return
    let unsealed = strips ? marker : ''
    const unquoted: Citation[] = []
    for (const citation of citations.filter((each) => this.#isWanted(each))) {
      const block = this.#blockOf(citation)
      if (block) this.#blocks.cite(block)
      else if (citation.match === 'none' || this.#sources.isOnlyFetched(citation.url)) unquoted.push(citation)
      else {
        this.#blocks.cite(this.#searchCitation(citation, unsealed))
        unsealed = ''
      }
    }
    this.#lostMarker ||= unsealed !== ''
    // A citation needs a quote here, so one of ours without is a link, unless the model wrote the address itself.
    if (unquoted.length > 0 && markerKind !== 'url' && markerKind !== 'link') {
      this.#show(unquoted.map((citation) => ` ${linkTo(citation)}`).join(''))
      this.#lostMarker = true
    }
    this.#claimEnded = true
  }

  /** Clients parse each text block alone, so JSON stays in one, with all its citations. */
  #citeInJson({ citations, marker }: CiteEvent, shown: string) {
    if (this.#blocks.openType !== 'text') this.#blocks.start({ type: 'text', text: '' }, 'text')
    if (shown) this.#show(shown)
    this.#written += marker
    this.#lostMarker ||= shown !== marker
    for (const citation of citations.filter((each) => this.#isWanted(each)))
      this.#blocks.cite(this.#blockOf(citation) ?? this.#searchCitation(citation, ''))
  }

  #show(text: string) {
    this.#shown = append(this.#shown, text)
    this.#blocks.append(text)
  }

  /** A fetched page is cited only where the client turned that on. */
  #isWanted({ url, opaque }: Citation): boolean {
    return this.#citesPages || opaque !== undefined || !this.#sources.isOnlyFetched(url)
  }

  #blockOf(citation: Citation): Block | undefined {
    return blockIn(citation.opaque) ?? (this.#citesPages ? this.#sources.locate(citation) : undefined)
  }

  /** Call before any block that is not text, and at the end. */
  endRun(): void {
    const { conversationId } = this.#sources
    if (this.#lostMarker && conversationId) this.toStore.set(writtenTextId(conversationId, this.#shown), this.#written)
    this.#shown = ''
    this.#written = ''
    this.#lostMarker = false
  }

  #searchCitation(citation: Citation, marker: string): Block {
    const { url, title, quote, match, source } = citation
    const state: CitationState = source === undefined ? { marker, citation } : { marker }
    return {
      type: 'web_search_result_location',
      // Only the quote can show a conflict here, and a cut might take off what differs.
      cited_text: match === 'conflict' ? quote : QUOTE.exec(quote)?.[0],
      url,
      title,
      encrypted_index: this.#sessionStore.seal(state),
    }
  }
}
