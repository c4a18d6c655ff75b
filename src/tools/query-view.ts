import type { Passage } from '../core/source.ts'
import { findRelevant } from '../evidence/find-relevant.ts'
import type { Limits } from '../evidence/passages/budget.ts'
import type { Passage as Found, SourceText } from '../evidence/select-passages.ts'
import { GAP, joinPassages } from './render-sources.ts'

export const HOW_TO_READ_IN_ORDER = 'To read it in order, give start_index and no query.'
const SEPARATOR = '\n\n'

/** The passages of a page that bear on a query, in the page's order. Undefined where words cannot tell which do. */
export function viewForQuery(query: string, page: SourceText, limits: Limits & { question?: string | undefined }) {
  const { maxCharacters = Number.POSITIVE_INFINITY } = limits
  const marks = 2 * (GAP + SEPARATOR).length
  const relevance = findRelevant(query, page, { ...limits, maxCharacters: Math.max(1, maxCharacters - marks) })
  if (relevance.type === 'unknown') return undefined
  const subject = `this page of ${page.text.length} characters`
  if (relevance.type === 'none') {
    const notice = `Nothing in ${subject} matches the query. Try other words. ${HOW_TO_READ_IN_ORDER}`
    return { passages: [], truncated: true, notice }
  }

  const best = [...relevance.passages]
  let passages = markGaps(best, page.text)
  while (best.length > 1 && joinPassages(passages, SEPARATOR).length > maxCharacters) {
    best.pop()
    passages = markGaps(best, page.text)
  }
  const truncated = passages.some(({ gapBefore, gapAfter }) => gapBefore || gapAfter)
  const notice = [
    truncated && `These are the best passages of ${subject}; ${GAP} marks a gap. ${HOW_TO_READ_IN_ORDER}`,
    relevance.isPartial && "Most of the query's words are not on the page, so it may not hold the answer.",
  ]
    .filter(Boolean)
    .join(' ')
  return { passages, truncated, ...(notice && { notice }) }
}

function markGaps(found: Found[], page: string): Passage[] {
  const inOrder = found.toSorted((a, b) => a.start - b.start)
  const hasText = (from: number, to?: number) => /[\p{L}\p{N}]/u.test(page.slice(from, to))
  return inOrder.map(({ text, context, start, end }, index) => {
    const gapBefore = hasText(inOrder[index - 1]?.end ?? 0, start)
    const gapAfter = index === inOrder.length - 1 && hasText(end)
    return { text, ...(context && { context }), ...(gapBefore && { gapBefore }), ...(gapAfter && { gapAfter }) }
  })
}
