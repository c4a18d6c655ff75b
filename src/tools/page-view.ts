import { DoornoteError } from '../core/error.ts'
import type { Passage } from '../core/source.ts'
import { cutToTokens, splitsPair } from '../evidence/estimate-tokens.ts'
import { selectPassages } from '../evidence/select-passages.ts'
import type { Page } from '../retrieval/pages/page.ts'
import { describeUnread } from '../retrieval/readers/document/unread.ts'
import { HOW_TO_READ_IN_ORDER, viewForQuery } from './query-view.ts'

/** With a query, the reader wants an answer and not the whole page. */
export const DEFAULT_PASSAGES_LENGTH = 6000
const UNMATCHED_NOTICE =
  "The query could not pick passages, so this is the page in order. Try key words in the page's language."
const OCR_NOTICE = 'Scanned pages were read by OCR, so characters and numbers may be wrong.'

export interface ViewOptions {
  maxCharacters?: number | undefined
  maxTokens?: number | undefined
  startIndex?: number | undefined
  /** Only the passages that bear on it are given. */
  query?: string | undefined
  /** The user's question. With no query, it picks what to give of a page that does not fit. */
  question?: string | undefined
  /** A page that fits is given whole, whatever the query. */
  prefersWhole?: boolean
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

/** The page from `startIndex`, as far as it fits, or else the passages that bear on a `query`. */
export function viewPage(page: ViewedPage, options: ViewOptions): PageView {
  const view = selectView(page, options)
  const notice = sentences(view.notice, describeUnread(page.unread), page.ocr && OCR_NOTICE)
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
  const source = { title: page.title, text: page.content.slice(start) }
  const budget = maxTokens === undefined || text.length >= maxCharacters - 1 ? { maxCharacters } : { maxTokens }
  const cut = page.cutBy && `The page goes on past what can be read (${page.cutBy}).`
  const isSearched = Boolean(query?.trim()) && !(end === total && options.prefersWhole)
  const answer = query && isSearched && viewForQuery(query, source, { ...budget, question })
  if (answer) return cut ? { ...answer, truncated: true, notice: sentences(answer.notice, cut) } : answer
  const unmatched = isSearched && UNMATCHED_NOTICE
  if (end === total) {
    const notice = sentences(unmatched, cut)
    return { passages: [{ text }], truncated: Boolean(cut), ...(notice && { notice }) }
  }

  if (question && !isSearched) {
    const best = selectPassages(question, [source], { ...budget, question })
    if (best.length > 0) {
      return {
        passages: best.sort((a, b) => a.start - b.start).map(({ text, context }) => passageOf(text, context)),
        truncated: true,
        notice: `These are the best passages of a page of ${total} characters. ${HOW_TO_READ_IN_ORDER}`,
      }
    }
  }
  return {
    passages: [{ text }],
    truncated: true,
    nextIndex: end,
    notice: sentences(
      unmatched,
      `The page was cut at character ${end} of ${total}. To read on, fetch it again with start_index ${end}.`,
    ),
  }
}

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ')

export const passageOf = (text: string, context?: string): Passage => (context ? { text, context } : { text })

/** Steps back out of the middle of a surrogate pair. */
function characterBoundary(text: string, index: number): number {
  return splitsPair(text, index) ? index - 1 : index
}
