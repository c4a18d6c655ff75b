import { rowsByColumn } from './columns.ts'
import { type Box, heightOf, widthOf } from './geometry.ts'
import { runsOf } from './grouping.ts'
import { lineOf, phrasesOf } from './lines.ts'
import { isPageNumber, isRunningHead } from './margins.ts'
import type { PageContent, Word } from './page-content.ts'
import { blocksOf, joinAcrossColumns, type Part, paragraphsOf, textLines } from './paragraphs.ts'
import { inReadingOrder } from './reading-order.ts'
import { findRuledTables } from './ruled-tables.ts'
import { rulesOf } from './rules.ts'
import { findUnruledTables } from './unruled-tables.ts'

export interface PageLayout {
  box: Box
  /** In reading order. */
  parts: Part[]
}

const LEADER = /^[.·…_]{4,}$/

/** Finds a page's tables and paragraphs, and puts them in reading order. */
export function layOut({ box, words, rules: lines, fills }: PageContent): PageLayout {
  const rules = rulesOf(lines, fills)
  const text = withoutLeaders(words)
    .filter((word) => !isStamp(word))
    .sort((a, b) => a.order - b.order)
  const ruled = findRuledTables(rules, text)
  const { rows, running } = rowsByColumn(phrasesOf(ruled.words))
  const unruled = findUnruledTables(
    isRunningHead(rows[0] ?? [], running, box) ? rows.slice(1) : rows,
    running,
    rules.horizontal,
  )
  const blocks = blocksOf(textLines(unruled.rows, running).filter((line) => !isPageNumber(line, box)))
  const ordered = inReadingOrder([...blocks, ...ruled.tables, ...unruled.tables])
  const parts = ordered.flatMap((block): Part[] => (block.type === 'text' ? paragraphsOf(block) : [block]))
  const stamps = words.filter(isStamp).map((word): Part => ({ type: 'paragraph', lines: [lineOf([word])] }))
  return { box, parts: [...joinAcrossColumns(parts), ...stamps] }
}

/** The rows of dots that lead from a title to its page number. */
function withoutLeaders(words: Word[]): Word[] {
  const runs = runsOf(
    words,
    (a, b) => a.text === '.' && b.text === '.' && a.baseline === b.baseline && b.left - a.right < a.style.size,
  )
  const dots = new Set(runs.filter(({ length }) => length >= 5).flat())
  return words.filter((word) => !dots.has(word) && !LEADER.test(word.text))
}

/** A watermark that runs aslant across other text. */
const isStamp = (word: Word) => word.turned && Math.min(widthOf(word), heightOf(word)) > 2 * word.style.size
