import { queryTermsOf } from '../terms.ts'
import { generalRarity } from './common-terms.ts'
import { type Matches, type Page, rarity, weightOf } from './matches.ts'
import { type AnswerKind, answerKindOf, type Query } from './query.ts'
import type { Candidate } from './rank.ts'
import type { Section, Unit } from './units.ts'

const RELATED_WORTH = 0.6
/** A term in a nearby unit counts for this much less with each step. */
const DECAY = 0.6
const STEPS_BACK = 4
const STEPS_ON = 2
/** Prose has at least this many words in a sentence; menus and captions have fewer. */
const PROSE_WORDS = 7
const TITLE_CHARACTERS = 200

/** What an answer of each kind looks like. */
const ANSWERS: Record<AnswerKind, RegExp> = {
  date: /\b(?:1\d|20)\d\d\b|\d ?(?:[년월年月]|세기|BC|AD)|\bcentury\b/,
  number:
    /(?<![\d[])(?!(?:1\d|20)\d\d\b)\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|million)\b/,
  person: /\b[A-Z][a-z]+ (?:[A-Z]\. )?[A-Z][a-z]|(?:^| )[김이박최정강조윤장][가-힣]{2}[은는이가(]|[가-힣]\([一-鿿A-Z]/,
  place: /\b(?:in|at|from|near|on) (?:the )?[A-Z]|, [A-Z][a-z]|에서|위치|[시도군주]에/,
  reason: /\b(?:because|due to|caused?|in order|so that|result)|때문|위해|인해|이유/,
}
const STRONG_ANSWERS: Record<AnswerKind, RegExp> = {
  date: /\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d|\d[월月] ?\d/,
  number: /\d ?(?:%|percent|million|billion|k?m\b|feet|days|years|[명개만억원])|[$€£]\d|\d[.,]\d/,
  person: /\bby (?:the )?[A-Z]|[a-z] as [A-Z]|에 의해|에게|년.{0,12}~/,
  place: /\b(?:in|at|from|near) (?:[A-Z][a-z]+ ?){1,3}, [A-Z]|\blocat|에 (?:있는|위치)/,
  reason: /\b(?:because|due to)|때문/,
}
const DEFINITION = /\b(?:is|are|was|were) (?:an?|the)\b|[)）](?:은|는|이란|란) /
const REFERS_BACK = /^(?:He|She|It|They|Th(?:is|ese)|His|Her|Its|Their)\b|^(?:그는|그녀|그의|이는|이 )/
const ENDS_AS_SENTENCE = /[.!。]["')”’\]\d[]*$/

export const headingTerms = (section: Section | undefined): number =>
  section ? (section.heading?.terms ?? 0) | headingTerms(section.parent) : 0

/** How much of the query a unit holds itself. */
export const ownWeight = (unit: Unit, weights: readonly number[]) =>
  weightOf(unit.terms, weights) + RELATED_WORTH * weightOf(unit.related, weights)

/** How much of the query is in the unit or near it, beyond the terms that are `given`. */
export function nearWeight(units: readonly Unit[], index: number, given: number, weights: readonly number[]): number {
  let counted = given
  let sum = 0
  for (let step = 0, worth = 1; step <= STEPS_BACK; step++, worth *= DECAY) {
    const before = index >= step ? units[index - step] : undefined
    const after = step <= STEPS_ON ? units[index + step] : undefined
    const terms = (before ? before.terms | before.related : 0) | (after ? after.terms | after.related : 0)
    sum += worth * weightOf(terms & ~counted, weights)
    counted |= terms
  }
  return sum
}

/** A page's own view of the query. */
interface PageView {
  /** A term that is all over the page, or in its title, picks the page but not the place in it. */
  localWeights: number[]
  /** How much of the query the page is about, and the most that one of its units holds. */
  topic: number
  named: number
  best: number
  bestLocal: number
  /** For each unit, how many sentences of prose come before it. */
  proseBefore: number[]
}

/** How much of a title, less any part in brackets, the query names: near 1 if the page is about the very thing. */
function namedShare(title: string, asked: ReadonlySet<string>): number {
  let named = 0
  let all = 0
  for (const term of queryTermsOf(title.slice(0, TITLE_CHARACTERS).replace(/\(.*/, ''))) {
    const rarity = generalRarity(term)
    all += rarity
    if (asked.has(term)) named += rarity
  }
  return share(named, all)
}

function viewOf({ source, units, title }: Page, weights: readonly number[], asked: ReadonlySet<string>): PageView {
  const holders = weights.map(() => 0)
  const proseBefore: number[] = []
  let prose = 0
  for (const unit of units) {
    for (let left = unit.terms | unit.related; left !== 0; left &= left - 1)
      (holders[31 - Math.clz32(left & -left)] as number)++
    proseBefore.push(prose)
    if (unit.kind === 'prose' && unit.words >= PROSE_WORDS) prose++
  }
  const local = weights.map((weight, bit) => {
    const inTitle = (title.terms >> bit) & 1
    return Math.sqrt(weight * rarity(holders[bit] ?? 0, units.length + 20)) * (inTitle ? 0.15 : 1)
  })
  const total = local.reduce((sum, weight) => sum + weight, 0)
  const localWeights = local.map((weight) => weight / total)
  const topic = weights.reduce((sum, weight, bit) => {
    const count = (holders[bit] ?? 0) + 2 * ((title.terms >> bit) & 1)
    return sum + (weight * count) / (count + 1)
  }, 0)
  let best = 0
  let bestLocal = 0
  for (const unit of units) {
    best = Math.max(best, weightOf(unit.terms | unit.related | title.terms, weights))
    bestLocal = Math.max(bestLocal, ownWeight(unit, localWeights))
  }
  const named = title.terms === 0 ? 0 : namedShare(source.title, asked)
  return { localWeights, named, topic, best, bestLocal, proseBefore }
}

const share = (part: number, whole: number) => (whole > 0 ? part / whole : 0)
const flag = (holds: boolean) => (holds ? 1 : 0)

/** Returns a function that describes a unit, by its index in its page, as the numbers that the ranker reads. */
export function describer(query: Query, { pages, weights, words }: Matches): (candidate: Candidate) => number[] {
  const asked = new Set(query.terms)
  const views = new Map(pages.map((page) => [page, viewOf(page, weights, asked)]))
  const most = (of: (view: PageView, page: Page) => number) =>
    [...views].reduce((max, [page, view]) => Math.max(max, of(view, page)), 0)
  const mostTopic = most((view) => view.topic)
  const mostBest = most((view) => view.best)
  const mostTitle = most((_, page) => weightOf(page.title.terms, weights))
  const asks = answerKindOf(query)
  const inWholeWords = (terms: number) => words.reduce((all, word) => ((terms & word) === word ? all | word : all), 0)
  const korean = flag(/[가-힣]/.test(query.text))
  const queryLength = Math.log(query.text.split(' ').length) - 2

  return ({ page, index, place }) => {
    const { units, title } = page
    const { localWeights, named, topic, best, bestLocal, proseBefore } = views.get(page) as PageView
    const unit = units[index] as Unit
    const before = index > 0 ? units[index - 1] : undefined
    const after = units[index + 1]
    const text = page.text.slice(unit.start, unit.end)
    const held = unit.terms | unit.related
    const heading = (unit.kind === 'heading' ? 0 : (unit.section.heading?.terms ?? 0)) | (unit.header?.terms ?? 0)
    const above = title.terms | heading | headingTerms(unit.section.parent)
    const prose = proseBefore[index] ?? 0
    const inSection = units
      .slice(Math.max(0, index - 6), index)
      .filter((other) => other.section === unit.section).length
    const answers = flag(asks !== undefined && ANSWERS[asks].test(text))
    const names = Math.log1p(unit.names)

    const around = units.slice(Math.max(0, index - 5), index + 6)
    const coverage = (by: readonly number[]) => [
      weightOf(unit.terms, by),
      weightOf(unit.related, by),
      weightOf(inWholeWords(held), by),
      weightOf(inWholeWords(held | above | unit.block.terms), by),
      ownWeight(unit, by) / (0.6 + unit.words / 50),
      weightOf(unit.pairs, by),
      weightOf(held | above, by),
      nearWeight(units, index, 0, by),
      weightOf(above, by) + nearWeight(units, index, above, by),
      weightOf((before?.terms ?? 0) & ~held, by),
      weightOf((after?.terms ?? 0) & ~held, by),
      weightOf(unit.block.terms | above, by),
      weightOf(unit.section.terms | above, by),
      weightOf(heading, by),
      (2 * around.reduce((sum, other) => sum + weightOf(other.terms, by), 0)) / (around.length + 2),
    ]
    return coverage(weights).concat(coverage(localWeights), [
      share(weightOf(held | title.terms, weights), mostBest),
      share(ownWeight(unit, localWeights), bestLocal),
      share(weightOf(held & title.terms, weights), weightOf(title.terms, weights)),
      share(unit.matches, unit.words),
      flag(held !== 0),
      Math.log(1 + place) / 2,
      weightOf(held & -held, weights),
      weightOf(~(held | above) & ((held | above) + 1) & ((1 << weights.length) - 1), weights),

      weightOf(title.terms, weights),
      share(weightOf(title.terms, weights), mostTitle),
      named,
      flag(named === 1),
      named * weightOf(title.terms, weights),
      named / (1 + prose),
      named * weightOf(held & ~title.terms, weights),
      weightOf(title.pairs, weights),
      weightOf(page.terms | title.terms, weights),
      share(topic, mostTopic),
      share(best, mostBest),

      Math.log1p(unit.words) - 2.5,
      flag(unit.words < PROSE_WORDS),
      flag(unit.kind === 'heading'),
      flag(unit.kind === 'item'),
      flag(unit.kind === 'row'),
      flag(ENDS_AS_SENTENCE.test(text.slice(-12))),
      flag(text.endsWith('?')),
      flag(unit.start === unit.block.start),
      flag(unit.end === unit.block.end),
      unit.section.heading ? 1 / (1 + inSection) : 0,
      1 / (1 + prose),
      1 / (1 + prose / 10),
      flag(DEFINITION.test(text)),
      flag(REFERS_BACK.test(text)),
      names,
      share(unit.names, unit.words),
      Math.log1p(unit.numbers),

      answers,
      flag(answers > 0 && asks !== undefined && STRONG_ANSWERS[asks].test(text)),
      asks === 'date' ? answers - 0.5 : 0,
      asks === 'number' ? answers - 0.5 : 0,
      asks === 'person' || asks === 'place' ? Math.min(names, 1.5) - 1 : 0,
      korean,
      queryLength,
      (queryLength * Math.log1p(unit.words)) / 3,
    ])
  }
}
