import { type Block, readBlocks, type Span, skipSpace } from './blocks.ts'
import { isDigit, LETTER, scriptOf } from './words.ts'

export type { Span }

const ABBREVIATIONS: ReadonlySet<string> = new Set(
  `mr mrs ms messrs dr prof rev hon st mt ft sr jr gen gov sen rep lt col sgt capt vs v cf al approx ca dept est fig figs
  eq ref refs vol pp ch sec inc ltd co corp bros ave blvd ph jan feb mar apr jun jul aug sep sept oct nov dec incl excl
  misc`.split(/\s+/),
)
const LONGEST_WORD_BEFORE = 8

const CLOSERS = `["')”’」』）*_]{0,4}`
const FOOTNOTES = String.raw`(?:\\?\[{1,2}\^?\d{1,3}\\?\]{1,2}(?:\(\S{1,200}?\))?){0,8}`
// Starting with one character class lets the regex engine skip ahead much faster than three alternatives would.
const STOP = new RegExp(
  `[.!?。！？।](?:(?<=[.!?])${CLOSERS}${FOOTNOTES}(?=\\s)|(?<![.!?])[。！？]{0,2}${CLOSERS}${FOOTNOTES}|(?<=[다요].)(?=[가-힣]))`,
  'g',
)

/** After a closing quote, these particles continue a Korean sentence: `"간다."라고 말했다`. */
const QUOTING = /^(?:이?라[고는며]|고 |하고 |며 )/

/** Whether the stop at `stop` ends a sentence, given that the next word starts at `next`. */
function endsSentence(text: string, start: number, stop: number, next: number): boolean {
  const first = text.charCodeAt(next)
  if (first >= 0xac00 && QUOTING.test(text.slice(next, next + 3))) return false
  const nextIsLowerCase = first >= 0x61 && first <= 0x7a
  if (text[stop] !== '.') return text.charCodeAt(stop) > 0x7f || !nextIsLowerCase
  if (text.charCodeAt(stop - 1) >= 0x1100) return true

  let from = stop
  while (from > start && stop - from < LONGEST_WORD_BEFORE && scriptOf(text.charCodeAt(from - 1)) === LETTER) from--
  const word = text.slice(from, stop)
  if (isDigit(word.charCodeAt(0))) {
    // A list's number, or a part of a Korean date such as `2024. 3. 5.`
    const numbersPart = word.length <= 3 && stop - word.length === start
    const datesPart =
      /^\d{1,2}\./.test(text.slice(next, next + 3)) || text.slice(stop - word.length - 2, stop - word.length) === '. '
    return !numbersPart && !datesPart && !nextIsLowerCase
  }
  if (word.length === 1 || ABBREVIATIONS.has(word.toLowerCase())) return false
  if (isDigit(first) && /^(?:nos?|art|op)$/i.test(word)) return false
  return !nextIsLowerCase || word.length > 4
}

/** Calls `visit` with each sentence of a block. A heading, a table row and a piece of code stay whole. */
export function forEachSentence(text: string, block: Block, visit: (start: number, end: number) => void): void {
  let start = 0
  if (block.kind === 'prose' || block.kind === 'item') {
    const body = text.slice(block.start, block.end)
    STOP.lastIndex = 0
    for (let match = STOP.exec(body); match; match = STOP.exec(body)) {
      const end = STOP.lastIndex
      const next = skipSpace(body, end, body.length)
      if (next === body.length || !endsSentence(body, start, match.index, next)) continue
      visit(block.start + start, block.start + end)
      start = next
      STOP.lastIndex = next
    }
  }
  visit(block.start + start, block.end)
}

/**
 * The sentences of a Markdown or plain text, in order, without the white space around them. A heading, a table row
 * and a line of code each count as one; a footnote mark stays with the sentence before it.
 */
export function splitSentences(text: string): Span[] {
  const spans: Span[] = []
  for (const block of readBlocks(text)) {
    if (block.kind !== 'code') forEachSentence(text, block, (start, end) => spans.push({ start, end }))
    else {
      for (const { index, 0: line } of text.slice(block.start, block.end).matchAll(/\S(?:.*\S)?/g)) {
        spans.push({ start: block.start + index, end: block.start + index + line.length })
      }
    }
  }
  return spans
}
