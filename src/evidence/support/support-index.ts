import { splitsPair } from '../estimate-tokens.ts'
import { splitSentences } from '../sentences.ts'
import { mainScriptOf } from '../translation/language.ts'
import type { TableWord } from '../translation/table-words.ts'
import { readValues } from '../values/read-values.ts'
import type { Value } from '../values/value.ts'
import { foldText } from '../words.ts'
import { TermPositions } from './term-positions.ts'
import { titleLinesOf } from './title-lines.ts'

/** A source to match against. A quote never spans two of its texts. */
export interface IndexedSource {
  /** Matched together with every text, but never quoted. */
  title: string
  /** Headings and table headers, which are matched as the title is. */
  context?: string
  texts: readonly string[]
}

/** A sentence of a source, a piece of a very long one, or a title (`text` is -1). */
export interface Unit {
  source: number
  text: number
  start: number
  end: number
  written: string
  folded: string
  /** Read on first use, by `valuesOf`. */
  values?: Value[]
  /** Read on first use, by a claim in another language. */
  words?: TableWord[]
}

export function valuesOf(unit: Unit): Value[] {
  unit.values ??= readValues(unit.folded, unit.written)
  return unit.values
}

export interface SupportIndex {
  sources: readonly IndexedSource[]
  /** Each source's title, then its sentences. */
  units: Unit[]
  /** How much text each source has. */
  sizes: { characters: number; units: number }[]
  /** The scripts that each source's texts are written in. */
  scripts: Set<number>[]
  /** A scratch buffer with one score per unit. Reset it to zeros after use. */
  sums: number[]
  /** The units that hold a term, in order. */
  unitsWith(term: string): number[]
}

/** About 100 tokens, in letters and in Korean, Chinese or Japanese characters. */
export const MAX_QUOTE_LENGTH = { letters: 440, dense: 170 }
const DENSE = /[\u3041-\u9fff가-힣]{2}/
const MIN_SCRIPT_SAMPLE = 60
const THOUSANDS = /(?<=\d),(?=\d{3}(?!\d))/g

export const longestQuoteOf = (folded: string) =>
  DENSE.test(folded) ? MAX_QUOTE_LENGTH.dense : MAX_QUOTE_LENGTH.letters

export function foldForMatch(text: string): string {
  const folded = foldText(text)
  return folded.includes(',') ? folded.replace(THOUSANDS, '') : folded
}

/** Where to cut a sentence that is too long to quote: at a space, into pieces of about one size. */
function cutOf(text: string, start: number, end: number, longest: number): number {
  const even = start + Math.ceil((end - start) / Math.ceil((end - start) / longest))
  const space = text.slice(start, even + 1).lastIndexOf(' ')
  if (space > longest / 4) return start + space
  return splitsPair(text, even) ? even - 1 : even
}

function addUnits(units: Unit[], source: number, text: number, content: string, title: string): void {
  const titles = titleLinesOf(content, title)
  let next = 0
  for (let { start, end } of splitSentences(content)) {
    while ((titles[next]?.end ?? end) <= start) next++
    if ((titles[next]?.start ?? end) <= start) continue
    const written = content.slice(start, end)
    const folded = foldForMatch(written)
    const longest = folded.length > MAX_QUOTE_LENGTH.dense ? longestQuoteOf(folded) : MAX_QUOTE_LENGTH.dense
    if (folded.length <= longest) {
      units.push({ source, text, start, end, written, folded })
      continue
    }
    while (start < end) {
      const cut = end - start > longest ? cutOf(content, start, end, longest) : end
      const piece = content.slice(start, cut)
      units.push({ source, text, start, end: cut, written: piece, folded: foldForMatch(piece) })
      start = content.charAt(cut) === ' ' ? cut + 1 : cut
    }
  }
}

/** A short text, such as a heading, says little about its source's language. */
function scriptsOf(texts: readonly string[]): Set<number> {
  const long = texts.filter((text) => text.length >= MIN_SCRIPT_SAMPLE)
  return new Set((long.length > 0 ? long : [texts.join(' ')]).map(mainScriptOf))
}

/** Indexes sources for matching. A term is looked up when it is first asked for. */
export function indexSources(sources: readonly IndexedSource[]): SupportIndex {
  const units: Unit[] = []
  const sizes = sources.map(({ title, context, texts }, source) => {
    const first = units.length
    const written = context ? `${title} ${context}` : title
    units.push({ source, text: -1, start: 0, end: 0, written, folded: foldForMatch(written) })
    for (const [text, content] of texts.entries()) addUnits(units, source, text, content, title)
    return { characters: texts.reduce((size, text) => size + text.length, 0), units: units.length - first }
  })
  const positions = new TermPositions(units.map(({ folded }) => folded).join('\n'))
  let length = 0
  const ends = units.map(({ folded }) => (length += folded.length + 1))
  const known = new Map<string, number[]>()

  function lookUp(term: string): number[] {
    const found: number[] = []
    let unit = 0
    for (const at of positions.offsetsOf(term)) {
      while ((ends[unit] ?? length) <= at) unit++
      if (found.at(-1) !== unit) found.push(unit)
    }
    known.set(term, found)
    return found
  }

  const scripts = sources.map(({ texts }) => scriptsOf(texts))
  return {
    sources,
    units,
    sizes,
    scripts,
    sums: units.map(() => 0),
    unitsWith: (term) => known.get(term) ?? lookUp(term),
  }
}
