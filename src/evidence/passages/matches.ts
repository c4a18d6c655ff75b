import { mainScriptOf } from '../translation/language.ts'
import { generalIdf } from './common-terms.ts'
import { idf, type Weights } from './coverage.ts'
import { hideUrls } from './hide-urls.ts'
import type { Query } from './query.ts'
import { TermFinder } from './term-finder.ts'
import { type TranslationFinder, translationFinders } from './translation-finder.ts'
import { TermCounts, type Unit, unitsOf } from './units.ts'

export interface SourceText {
  title: string
  text: string
}

/** A set of terms is a bit mask in a small integer, so only this many of the highest-weighted terms are kept. */
export const MAX_TERMS = 30
/** Together, the terms that only the question has weigh at most this share of the query's. */
const QUESTION_SHARE = 0.6

/** One source, matched against a query. */
export interface Page {
  source: SourceText
  /** The source's text, with its URLs hidden. */
  text: string
  /** The script that it is written in. */
  script: number
  /** Set if it is in another language than the query. */
  translations: TranslationFinder | undefined
  units: Unit[]
  title: TermCounts
  terms: number
}

export interface Matches {
  pages: Page[]
  /** The rarer a term is, here and in general, the more it weighs. */
  weights: Weights
  /** The terms of each word of the query. */
  words: number[]
  /** How many matches a text holds. */
  countIn(text: string): number
}

/** Gives the best terms a bit each, and a weight. `bits` is by term, and 0 for a term that is left out. */
function chooseTerms(
  query: Query,
  unitCounts: Int32Array,
  units: number,
  idfs?: ReadonlyMap<number, number>,
): { bits: Int32Array; weights: Weights } {
  const worth = query.weights.map((weight, term) =>
    unitCounts[term]
      ? weight * Math.sqrt(idf(unitCounts[term], units)) * (idfs?.get(term) ?? generalIdf(query.terms[term] ?? ''))
      : 0,
  )
  const worthOf = (term: number) => worth[term] ?? 0
  const sumOf = (terms: number[]) => terms.reduce((sum, term) => sum + worthOf(term), 0)
  const found = query.terms.map((_, term) => term).filter(worthOf)
  const own = sumOf(found.filter((term) => term < query.ownTerms))
  const others = found.filter((term) => term >= query.ownTerms)
  const scale = own > 0 ? Math.min(1, (QUESTION_SHARE * own) / sumOf(others)) : 1
  for (const term of others) worth[term] = worthOf(term) * scale

  const chosen = found.sort((a, b) => worthOf(b) - worthOf(a)).slice(0, MAX_TERMS)
  const bits = new Int32Array(worth.length)
  for (const [bit, term] of chosen.entries()) bits[term] = 1 << bit
  const total = sumOf(chosen)
  return { bits, weights: Float64Array.from(chosen, (term) => worthOf(term) / total) }
}

/** Two terms are a pair from `pairGap` words apart: 0 in Korean, where a word has several, and 1 in a translation. */
function markTerms(
  target: TermCounts,
  hits: readonly number[],
  from: number,
  to: number,
  bits: Int32Array,
  pairGap: number,
): void {
  for (let at = from; at < to; at += 2) {
    const hit = hits[at] as number
    const bit = bits[hit >> 1] as number
    if (hit & 1) target.related |= bit
    else target.terms |= bit
    const step = at > from ? (hit >> 1) - ((hits[at - 2] as number) >> 1) : 0
    const distance = at > from ? (hits[at + 1] as number) - (hits[at - 1] as number) : 1
    if (distance > 0) target.matches++
    if (step === 1 && distance >= pairGap && distance <= 2) target.pairs |= bit
  }
  target.related &= ~target.terms
}

/** Splits the sources into units, and marks which of the query's terms each unit, block, section and title holds. */
export function matchSources(query: Query, sources: readonly SourceText[]): Matches {
  const finder = new TermFinder(query.terms)
  const translationsInto = translationFinders(query)
  const { hits } = finder
  const unitCounts = new Int32Array(query.terms.length)
  const lastUnit = new Int32Array(query.terms.length).fill(-1)
  const ends = [0]
  const scan = (text: string, start: number, end: number, target: TermCounts) => {
    const from = hits.length
    finder.scan(text, start, end, target)
    for (let at = from; at < hits.length; at += 2) {
      const term = (hits[at] as number) >> 1
      if (lastUnit[term] !== from) unitCounts[term] = (unitCounts[term] as number) + 1
      lastUnit[term] = from
    }
    ends.push(hits.length)
  }

  const pages = sources.map((source, index): Page => {
    const text = hideUrls(source.text)
    const script = mainScriptOf(text)
    finder.translations = translationsInto(script)
    const title = new TermCounts()
    const name = hideUrls(source.title)
    scan(name, 0, name.length, title)
    const units = unitsOf(text, index)
    for (const unit of units) scan(text, unit.start, unit.end, unit)
    return { source, text, script, units, title, terms: 0, translations: finder.translations }
  })

  const { bits, weights } = chooseTerms(
    query,
    unitCounts,
    ends.length,
    pages.find((page) => page.translations)?.translations?.idfs,
  )
  let scanned = 0
  const mark = (target: TermCounts, { translations }: Page) =>
    markTerms(target, hits, ends[scanned] as number, ends[++scanned] as number, bits, translations ? 1 : 0)
  for (const page of pages) {
    mark(page.title, page)
    for (const unit of page.units) {
      mark(unit, page)
      const terms = unit.terms | unit.related
      unit.block.terms |= terms
      unit.section.terms |= terms
      page.terms |= terms
    }
    page.units = page.units.filter((unit) => unit.words > 0 || unit.hidden > 0 || unit.kind === 'code')
  }
  const countIn = (text: string) => {
    const before = hits.length
    finder.scan(text, 0, text.length, new TermCounts())
    return (hits.length - before) / 2
  }
  const words = query.words.map((terms) => terms.reduce((all, term) => all | (bits[term] ?? 0), 0))
  return { pages, weights, words, countIn }
}
