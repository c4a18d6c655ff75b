import { append } from '../../../../core/append.ts'
import type { CiteEvent } from '../../../../core/event.ts'
import type { Citation } from '../../../../core/source.ts'
import type { SessionStore } from '../../../../runtime/store/session-store.ts'
import { blockIn } from '../server-blocks.ts'
import type { Block } from '../wire.ts'
import type { BlockStream } from './block-stream.ts'
import type { ShownSources } from './shown-sources.ts'
import { type CitationState, writtenTextId } from './turn-state.ts'

/** Anthropic's limit for a search's `cited_text`. */
const QUOTE = /^.{0,150}/su

/** Writes an answer as a text block for each claim, since a citation covers its whole block. */
export class CitedBlocks {
  /** The model's original text, by store key, wherever a marker was removed and no seal records it. */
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
    this.#shown = append(this.#shown, text)
    this.#written = append(this.#written, text)
    this.#blocks.append(text)
  }

  cite({ citations, marker, markerKind }: CiteEvent): void {
    const strips = markerKind === 'number' && citations.length > 0 && this.#blocks.openType === 'text'
    if (strips) this.#written += marker
    else this.add(marker)
    if (this.#blocks.openType !== 'text') return
    let unsealed = strips ? marker : ''
    for (const citation of citations) {
      const block = blockIn(citation.opaque) ?? (this.#citesPages ? this.#sources.locate(citation) : undefined)
      if (block) this.#blocks.cite(block)
      else if (!this.#sources.isOnlyFetched(citation.url)) {
        this.#blocks.cite(this.#searchCitation(citation, unsealed))
        unsealed = ''
      }
    }
    this.#lostMarker ||= unsealed !== ''
    this.#claimEnded = true
  }

  /** Call before any block that is not text, and at the end. */
  endRun(): void {
    const { firstFetchId } = this.#sources
    if (this.#lostMarker && firstFetchId) this.toStore.set(writtenTextId(firstFetchId, this.#shown), this.#written)
    this.#shown = ''
    this.#written = ''
    this.#lostMarker = false
  }

  #searchCitation(citation: Citation, marker: string): Block {
    const { url, title, quote, source } = citation
    const state: CitationState = source === undefined ? { marker, citation } : { marker }
    return {
      type: 'web_search_result_location',
      cited_text: QUOTE.exec(quote || title)?.[0],
      url,
      title,
      encrypted_index: this.#sessionStore.seal(state),
    }
  }
}
