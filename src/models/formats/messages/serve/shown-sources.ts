import type { ServerResultPart } from '../../../../core/message.ts'
import type { Citation } from '../../../../core/source.ts'
import { codePoints } from '../../linked-text.ts'
import type { Block } from '../wire.ts'

interface Page {
  index: number
  title: string
  text: string
}

/** What the client has been shown in a conversation, which decides how each source can be cited. */
export class ShownSources {
  firstFetchId: string | undefined
  #firstCallId: string | undefined
  readonly #onlyFetched = new Map<string, boolean>()
  readonly #pages = new Map<string, Page[]>()
  #documents = 0

  /** The id of a call of ours, which tells this conversation's stored text from another's. */
  get conversationId(): string | undefined {
    return this.firstFetchId ?? this.#firstCallId
  }

  /** `document_index` counts the client's own documents too. */
  addDocument(): void {
    this.#documents++
  }

  addResult({ tool, sources, content = '' }: ServerResultPart, ownId: string | undefined): void {
    this.#firstCallId ??= ownId
    for (const { url, title } of sources) {
      if (tool === 'fetch_url') {
        this.firstFetchId ??= ownId
        const pages = this.#pages.get(url) ?? []
        pages.push({ index: this.#documents++, title, text: content })
        this.#pages.set(url, pages)
        if (!this.#onlyFetched.has(url)) this.#onlyFetched.set(url, true)
      } else if (tool !== 'filter_sources') this.#onlyFetched.set(url, false)
    }
  }

  isOnlyFetched(url: string): boolean {
    return this.#onlyFetched.get(url) ?? false
  }

  /** The quote's position in a fetched page. */
  locate({ url, quote }: Citation): Block | undefined {
    const page = this.#pages.get(url)?.findLast(({ text }) => text.includes(quote))
    if (!page || !quote) return undefined
    const start = codePoints(page.text.slice(0, page.text.indexOf(quote)))
    return {
      type: 'char_location',
      cited_text: quote,
      document_index: page.index,
      document_title: page.title,
      start_char_index: start,
      end_char_index: start + codePoints(quote),
      file_id: null,
    }
  }
}
