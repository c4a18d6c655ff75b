import { DoornoteError } from '../../../core/error.ts'
import { shippedModel } from './classifier/model.ts'
import { type ExtractedPage, extractPage } from './extract-page.ts'
import { parseHtml } from './parse-html.ts'

export type { ExtractedPage }

export interface HtmlToMarkdownOptions {
  /** The page's address, which makes its links absolute. */
  url?: string | undefined
}

/**
 * The main content of a page as Markdown, without menus, banners or text that is hidden from readers.
 *
 * @example
 * const { title, markdown } = htmlToMarkdown(html, { url: 'https://example.com/post' })
 */
export function htmlToMarkdown(html: string, options: HtmlToMarkdownOptions = {}): ExtractedPage {
  if (typeof html !== 'string') {
    throw new DoornoteError('invalid_request', 'htmlToMarkdown takes the page as a string. Decode its bytes first.')
  }
  return extractPage(parseHtml(html), options.url, shippedModel())
}
