import { DoornoteError } from '../core/error.ts'
import type { Passage } from '../core/source.ts'
import { cutToTokens, splitsPair } from '../evidence/estimate-tokens.ts'
import { selectPassages } from '../evidence/select-passages.ts'
import type { Page } from '../retrieval/pages/page.ts'
import { describeUnread } from '../retrieval/readers/document/unread.ts'

/** With a query, the reader wants an answer and not the whole page. */
export const DEFAULT_PASSAGES_LENGTH = 6000
const OCR_NOTICE = 'Scanned pages were read by OCR, so characters and numbers may be wrong.'

export interface ViewOptions {
  maxCharacters?: number | undefined
  maxTokens?: number | undefined
  startIndex?: number | undefined
  query?: string | undefined
  question?: string | undefined
}

/** The part of a page that a reader gets. */
export interface PageView {
  passages: Passage[]
  /** Whether this is less than the whole page. */
  truncated: boolean
  /** The start index of the next part, if the page was cut by length. */
  nextIndex?: number
  /** Says what was left out, and how to get it. */
  notice?: string
}

type ViewedPage = Pick<Page, 'title' | 'content' | 'cutBy' | 'unread' | 'ocr'>

/** The page from `startIndex`, as far as it fits. Where it does not all fit, a `query` picks the passages that answer. */
export function viewPage(page: ViewedPage, options: ViewOptions): PageView {
  const view = selectView(page, options)
  const notice = [view.notice, describeUnread(page.unread), page.ocr && OCR_NOTICE].filter(Boolean).join(' ')
  return notice ? { ...view, notice } : view
}

function selectView(page: ViewedPage, options: ViewOptions): PageView {
  const { maxCharacters = Number.POSITIVE_INFINITY, maxTokens, startIndex = 0, query, question } = options
  const total = page.content.length
  if (startIndex > 0 && startIndex >= total) {
    const message = `start_index ${startIndex} is past the end of the page, which has ${total} characters.`
    throw new DoornoteError('invalid_tool_input', message, { param: 'start_index' })
  }

  const start = characterBoundary(page.content, startIndex)
  // An emoji is two code units. Return at least one character, or paging would never advance.
  const length = Math.max(maxCharacters, splitsPair(page.content, start + 1) ? 2 : 1)
  let text = page.content.slice(start, characterBoundary(page.content, start + length))
  if (maxTokens !== undefined) text = cutToTokens(text, maxTokens)
  const end = start + text.length
  if (end === total) {
    const notice = page.cutBy && `The page goes on past what can be read (${page.cutBy}).`
    return { passages: [{ text }], truncated: Boolean(notice), ...(notice && { notice }) }
  }

  if (query) {
    const source = { title: page.title, text: page.content.slice(start) }
    const budget = maxTokens === undefined || text.length >= maxCharacters - 1 ? { maxCharacters } : { maxTokens }
    const best = selectPassages(query, [source], { ...budget, ...(question && { question }) })
    if (best.length > 0) {
      return {
        passages: best.sort((a, b) => a.start - b.start).map(({ text, context }) => passageOf(text, context)),
        truncated: true,
        notice: `These are the best passages of a page of ${total} characters. To read it in order, give start_index and no query.`,
      }
    }
  }
  return {
    passages: [{ text }],
    truncated: true,
    nextIndex: end,
    notice: `The page was cut at character ${end} of ${total}. To read on, fetch it again with start_index ${end}.`,
  }
}

export const passageOf = (text: string, context?: string): Passage => (context ? { text, context } : { text })

/** Steps back out of the middle of a surrogate pair. */
function characterBoundary(text: string, index: number): number {
  return splitsPair(text, index) ? index - 1 : index
}
