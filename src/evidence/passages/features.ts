import { HANGUL } from '../words.ts'
import { ANSWERS, type ExpectedAnswer, expectedAnswerOf, STRONG_ANSWERS } from './answer-kinds.ts'
import { headingTerms, nearWeight, ownWeight, share, type Weights, weightOf } from './coverage.ts'
import type { Matches, Page } from './matches.ts'
import { type PageStats, PROSE_WORDS, pageStatsOf } from './page-stats.ts'
import type { Query } from './query.ts'
import type { Candidate } from './rank.ts'
import type { Unit } from './units.ts'

/** Any change to the features needs new weights: run `training/passages/train.ts`. */
export const FEATURES = 89
/** The window around a unit, in units on each side. */
const AROUND = 5

const DEFINITION = /\b(?:is|are|was|were) (?:an?|the)\b|[)）](?:은|는|이란|란) /
const REFERS_BACK = /^(?:He|She|It|They|Th(?:is|ese)|His|Her|Its|Their)\b|^(?:그는|그녀|그의|이는|이 )/
const STATES = /이다|였다|이었다|이며|으로,/
const NAMES = /called|known as|named|불[리린렸]|부[른르]|[라다]고 한다/
const ENDS_AS_SENTENCE = /[.!。]["')”’\]\d[]*$/

const flag = (holds: boolean | undefined) => (holds ? 1 : 0)

const shareHeld = (word: number, terms: number, by: Weights) => share(weightOf(word & terms, by), weightOf(word, by))

const labelTerms = (unit: Unit) =>
  (unit.kind === 'heading' ? 0 : (unit.section.heading?.terms ?? 0)) | (unit.header?.terms ?? 0)
const termsAbove = (page: Page, unit: Unit) => page.title.terms | labelTerms(unit) | headingTerms(unit.section.parent)

/**
 * Computes the ranker's features for a unit. Page length and source order are left out on purpose: they leak the label
 * in the training data, and predict nothing in real results.
 */
export class FeatureExtractor {
  private readonly features = new Float64Array(FEATURES)
  private filled = 0
  private readonly matches: Matches
  private readonly pageStats = new Map<Page, PageStats>()
  /** The maximum over all pages. */
  private readonly most: { topic: number; best: number; title: number }
  private readonly expected: ExpectedAnswer
  /** The terms of each word of the query that some source holds. */
  private readonly words: number[]
  private readonly queryWords: number

  constructor(query: Query, matches: Matches) {
    this.matches = matches
    this.expected = expectedAnswerOf(query)
    this.words = matches.words.filter((terms) => terms !== 0)
    this.queryWords = query.text.split(' ').length
    const asked = new Set(query.terms)
    let [topic, best, title] = [0, 0, 0]
    for (const page of matches.pages) {
      const stats = pageStatsOf(page, matches.weights, asked)
      this.pageStats.set(page, stats)
      topic = Math.max(topic, stats.topic)
      best = Math.max(best, stats.best)
      title = Math.max(title, weightOf(page.title.terms, matches.weights))
    }
    this.most = { topic, best, title }
  }

  /** The next call overwrites what this one returns. */
  describe(candidate: Candidate): Float64Array {
    const stats = this.pageStats.get(candidate.page) as PageStats
    this.filled = 0
    this.addCoverage(candidate, this.matches.weights)
    this.addCoverage(candidate, stats.localWeights)
    this.addRelativeScores(candidate, stats)
    this.addFocus(candidate)
    const text = candidate.page.text.slice(candidate.unit.start, candidate.unit.end)
    this.addShape(candidate, stats, text)
    this.addAnswerFit(candidate.unit, text)
    if (this.filled !== FEATURES) throw new Error(`FEATURES is ${FEATURES}, but ${this.filled} were computed.`)
    return this.features
  }

  private add(value: number): void {
    this.features[this.filled++] = value
  }

  private inWholeWords(terms: number): number {
    let whole = 0
    for (const word of this.words) if ((terms & word) === word) whole |= word
    return whole
  }

  /** Query coverage of the unit itself, its neighbours, its block and its section. */
  private addCoverage({ page, index, unit }: Candidate, by: Weights): void {
    const { units } = page
    const held = unit.terms | unit.related
    const above = termsAbove(page, unit)
    const from = Math.max(0, index - AROUND)
    const to = Math.min(units.length - 1, index + AROUND)
    let around = 0
    for (let at = from; at <= to; at++) around += weightOf((units[at] as Unit).terms, by)

    this.add(weightOf(unit.terms, by))
    this.add(weightOf(unit.related, by))
    this.add(weightOf(this.inWholeWords(held), by))
    this.add(weightOf(this.inWholeWords(held | above | unit.block.terms), by))
    this.add(ownWeight(unit, by) / (0.6 + unit.words / 50))
    this.add(weightOf(unit.pairs, by))
    this.add(weightOf(held | above, by))
    this.add(nearWeight(units, index, 0, by))
    this.add(weightOf(above, by) + nearWeight(units, index, above, by))
    this.add(index > from ? weightOf((units[index - 1] as Unit).terms & ~held, by) : 0)
    this.add(index < to ? weightOf((units[index + 1] as Unit).terms & ~held, by) : 0)
    this.add(weightOf(unit.block.terms | above, by))
    this.add(weightOf(unit.section.terms | above, by))
    this.add(weightOf(labelTerms(unit), by))
    this.add((2 * around) / (to - from + 3))
  }

  /** Scores of the unit and its page, relative to the other units and pages. */
  private addRelativeScores({ page, unit, place }: Candidate, stats: PageStats): void {
    const { weights } = this.matches
    const { title } = page
    const held = unit.terms | unit.related
    const inTitle = weightOf(title.terms, weights)
    const missing = ~(held | termsAbove(page, unit)) & ((1 << weights.length) - 1)

    this.add(share(weightOf(held | title.terms, weights), this.most.best))
    this.add(share(ownWeight(unit, stats.localWeights), stats.bestLocal))
    this.add(share(weightOf(held & title.terms, weights), inTitle))
    this.add(share(unit.matches, unit.words))
    this.add(flag(held !== 0))
    this.add(Math.log1p(place) / 2)
    // Bits are sorted by weight, so the lowest bit is the most important term.
    this.add(weightOf(held & -held, weights))
    this.add(weightOf(missing & -missing, weights))

    this.add(inTitle)
    this.add(share(inTitle, this.most.title))
    this.add(stats.named)
    this.add(flag(stats.named === 1))
    this.add(stats.named * inTitle)
    this.add(stats.named * weightOf(held & ~title.terms, weights))
    this.add(weightOf(title.pairs, weights))
    this.add(weightOf(page.terms | title.terms, weights))
    this.add(share(stats.topic, this.most.topic))
    this.add(share(stats.best, this.most.best))
  }

  /** A question usually starts with its subject and ends with the property asked for, so both get features. */
  private addFocus({ page, index, unit }: Candidate): void {
    const { weights } = this.matches
    const held = unit.terms | unit.related
    const first = this.words[0] ?? 0
    const last = this.words.at(-1) ?? 0
    const own = ownWeight(unit, weights)
    let touched = 0
    for (const word of this.words) if (word & held) touched++

    this.add(shareHeld(first, held, weights))
    this.add(shareHeld(first, page.title.terms, weights))
    this.add(shareHeld(last, held, weights))
    this.add(shareHeld(last, page.title.terms, weights))
    this.add(share(touched, this.words.length))
    this.add(own - ownWeight(page.units[Math.max(0, index - 1)] as Unit, weights))
    this.add(own - ownWeight(page.units[Math.min(page.units.length - 1, index + 1)] as Unit, weights))
  }

  /** The unit's position in its page, and its type of sentence. */
  private addShape({ page, index, unit }: Candidate, stats: PageStats, text: string): void {
    const isKorean = page.script === HANGUL
    const prose = stats.proseBefore[index] ?? 0
    const words = Math.log1p(unit.words)
    const queryLength = Math.log(this.queryWords) - 2
    let inSection = 0
    while (inSection <= AROUND && inSection < index && page.units[index - inSection - 1]?.section === unit.section)
      inSection++

    this.add(words - 2.5)
    this.add(flag(unit.words < PROSE_WORDS))
    this.add(flag(unit.kind === 'heading'))
    this.add(flag(unit.kind === 'item'))
    this.add(flag(unit.kind === 'row'))
    this.add(flag(ENDS_AS_SENTENCE.test(text.slice(-12))))
    this.add(flag(text.endsWith('?')))
    this.add(flag(unit.start === unit.block.start))
    this.add(flag(unit.end === unit.block.end))
    this.add(unit.section.heading ? 1 / (1 + inSection) : 0)
    this.add(1 / (1 + prose))
    this.add(1 / (1 + prose / 10))
    this.add(stats.named / (1 + prose))
    this.add(flag(DEFINITION.test(text)))
    this.add(flag(REFERS_BACK.test(text)))
    this.add(flag(isKorean && STATES.test(text)))
    this.add(flag(NAMES.test(text)))
    this.add(Math.log1p(unit.names))
    this.add(share(unit.names, unit.words))
    this.add(Math.log1p(unit.numbers))
    this.add(flag(isKorean))
    this.add(queryLength)
    this.add((queryLength * words) / 3)
  }

  /** Whether the unit looks like the kind of answer that is asked for. */
  private addAnswerFit(unit: Unit, text: string): void {
    const { kind: asks, superlative, quantity, span } = this.expected
    const answers = flag(asks !== undefined && ANSWERS[asks].test(text))

    this.add(answers)
    this.add(flag(answers > 0 && asks !== undefined && STRONG_ANSWERS[asks].test(text)))
    this.add(asks === 'date' ? answers - 0.5 : 0)
    this.add(asks === 'number' ? answers - 0.5 : 0)
    this.add(asks === 'person' || asks === 'place' ? Math.min(Math.log1p(unit.names), 1.5) - 1 : 0)
    this.add(flag(superlative?.test(text)))
    this.add(flag(quantity?.test(text)))
    this.add(flag(span?.test(text)))
    this.add(flag(asks === undefined))
    this.add(flag(asks === 'person'))
    this.add(flag(asks === 'date'))
  }
}
