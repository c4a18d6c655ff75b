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
  readonly #onlyFetched = new Map<string, boolean>()
  readonly #pages = new Map<string, Page[]>()
  #documents = 0

  /** `document_index` counts the client's own documents too. */
  addDocument(): void {
    this.#documents++
  }

  addResult({ tool, sources, content = '' }: ServerResultPart, ownId: string | undefined): void {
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

  /** The quote's position in a fetched page. Falls back to the first line if the page has no other citation form. */
  locate({ url, quote }: Citation): Block | undefined {
    const pages = this.#pages.get(url) ?? []
    const holder = pages.findLast(({ text }) => quote !== '' && text.includes(quote))
    const page = holder ?? (this.isOnlyFetched(url) ? pages.at(-1) : undefined)
    const cited = holder ? quote : /\S.{0,149}/u.exec(page?.text ?? '')?.[0]
    if (!page || !cited) return undefined
    const start = codePoints(page.text.slice(0, page.text.indexOf(cited)))
    return {
      type: 'char_location',
      cited_text: cited,
      document_index: page.index,
      document_title: page.title,
      start_char_index: start,
      end_char_index: start + codePoints(cited),
      file_id: null,
    }
  }
}
