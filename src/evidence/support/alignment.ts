import { type TableWord, tableWordsOf } from '../translation/table-words.ts'
import { WordMatcher } from '../translation/word-matcher.ts'
import { wordTable } from '../translation/word-table.ts'
import { agrees } from '../values/compare-values.ts'
import { forEachWord, LETTER, scriptOf } from '../words.ts'
import type { Claim } from './claim-terms.ts'
import { hasNegator } from './negation.ts'
import { type SupportIndex, type Unit, valuesOf } from './support-index.ts'

/** A claim and one sentence of another language, with each word aligned to its best match in the other. */
export interface Alignment {
  unit: number
  /** The shares of the claim that the sentence holds, and of the sentence that the claim holds. */
  inUnit: number
  inClaim: number
  /** The sentence beside it that adds most of the claim, or -1, and the share that both hold. */
  neighbour: number
  inBoth: number
  features: number[]
}

/** Only this many sentences are matched by sound and scored. */
const SHORTLIST = 8
const MAX_CLAIM_WORDS = 64
export const STRONG = 0.6
/** A word that is commoner than this, in bits, says next to nothing. */
const COMMON_WEIGHT = 7

export function wordsOf(folded: string): TableWord[] {
  const table = wordTable()
  const words: TableWord[] = []
  forEachWord(folded, (word, script) => {
    for (const part of tableWordsOf(table, word, script)) words.push(part)
  })
  return words
}

function wordsOfUnit(unit: Unit): TableWord[] {
  unit.words ??= wordsOf(unit.folded)
  return unit.words
}

const worthOf = ({ weight }: TableWord) => Math.max(1, weight - COMMON_WEIGHT)
const sum = (values: readonly number[]) => values.reduce((all, value) => all + value, 0)
const isLatin = ({ text }: TableWord) => scriptOf(text.charCodeAt(0)) === LETTER

/** Raises each of `best` to its match, and returns the highest match. */
function raise(best: number[], matches: Float32Array | undefined): number {
  let highest = 0
  for (let at = 0; matches && at < best.length; at++) {
    const match = matches[at] as number
    if (match > (best[at] as number)) best[at] = match
    if (match > highest) highest = match
  }
  return highest
}

/** Aligns one claim with the sentences of some sources. */
class Aligner {
  readonly #index: SupportIndex
  readonly #claim: Claim
  readonly #words: TableWord[]
  readonly #matcher: WordMatcher
  /** For each unit of those sources, the best match by meaning of each of the claim's words. */
  readonly #matches = new Map<number, number[]>()
  /** The claim's words by how rare they are, in general and in these sources. They sum to 1. */
  readonly #weights: number[]

  constructor(index: SupportIndex, claim: Claim, isForeign: (source: number) => boolean) {
    this.#index = index
    this.#claim = claim
    this.#words = [...new Map(wordsOf(claim.folded).map((word) => [word.text, word])).values()].slice(-MAX_CLAIM_WORDS)
    this.#matcher = new WordMatcher(wordTable(), this.#words)
    const counts = this.#words.map(() => 0)
    for (const [at, unit] of index.units.entries()) {
      if (!isForeign(unit.source)) continue
      const best = counts.map(() => 0)
      for (const word of wordsOfUnit(unit)) raise(best, this.#matcher.byMeaning(word))
      for (let word = 0; word < best.length; word++) (counts[word] as number) += best[word] as number
      this.#matches.set(at, best)
    }
    // A few sentences say little about which words are common, so some that match nothing are added.
    const units = this.#matches.size + 20
    const weights = this.#words.map((word, at) => Math.sqrt(worthOf(word)) * Math.log(units / (2 + (counts[at] ?? 0))))
    const total = sum(weights)
    this.#weights = weights.map((weight) => weight / total)
  }

  #shareOf(best: readonly number[], other: readonly number[] = best): number {
    let share = 0
    for (let at = 0; at < best.length; at++)
      share += (this.#weights[at] as number) * Math.max(best[at] as number, other[at] as number)
    return share
  }

  #valuesIn(unit: Unit): number {
    return this.#claim.values.filter((claimed) => valuesOf(unit).some((stated) => agrees(claimed, stated))).length
  }

  shortlist(): number[] {
    if (this.#words.length === 0) return []
    const scored = [...this.#matches].flatMap(([at, best]) => {
      const { text, words = [] } = this.#index.units[at] as Unit
      // A long sentence holds more of any claim by chance.
      return text < 0 || words.length === 0 ? [] : [{ at, score: this.#shareOf(best) - 0.002 * words.length }]
    })
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, SHORTLIST)
      .map(({ at }) => at)
  }

  /** The sentence before or after that adds most to these matches. */
  #neighbourOf(at: number, best: number[]): { neighbour: number; inBoth: number } {
    const { units } = this.#index
    let chosen = { neighbour: -1, inBoth: this.#shareOf(best) }
    for (const neighbour of [at - 1, at + 1]) {
      if (units[neighbour]?.source !== units[at]?.source || units[neighbour]?.text === -1) continue
      const inBoth = this.#shareOf(best, this.#matches.get(neighbour))
      if (inBoth > chosen.inBoth) chosen = { neighbour, inBoth }
    }
    return chosen
  }

  align(at: number): Alignment {
    const claim = this.#claim
    const unit = this.#index.units[at] as Unit
    const words = wordsOfUnit(unit)
    const best = this.#words.map(() => 0)
    const back = words.map((word) => raise(best, this.#matcher.byMeaningOrSound(word)))
    const worths = words.map(worthOf)
    const inUnit = this.#shareOf(best)
    const inClaim = sum(back.map((match, word) => match * (worths[word] ?? 0))) / sum(worths)
    const { neighbour, inBoth } = this.#neighbourOf(at, best)
    const strong = best.filter((match) => match >= STRONG).length
    const isUntranslated = (word: TableWord, at: number) => claim.script !== LETTER && isLatin(word) && !best[at]
    const values = this.#valuesIn(unit)
    const features = [
      1,
      inUnit,
      inClaim,
      Math.sqrt(inUnit * inClaim),
      inBoth,
      sum(best) / best.length,
      this.#shareOf(best.map((match) => match ** 3)),
      Math.log1p(strong),
      Math.log1p(best.filter((match) => match === 0).length),
      Math.log1p(this.#words.filter(isUntranslated).length),
      Math.log1p(values),
      Math.log(best.length),
      Math.log(words.length),
      Number(hasNegator(claim.folded) && hasNegator(unit.folded)),
    ]
    return { unit: at, inUnit, inClaim, neighbour, inBoth, features }
  }
}

/** The sentences that fit a claim best, of the sources that are in another language. */
export function alignmentsOf(index: SupportIndex, claim: Claim): Alignment[] {
  const foreign = index.scripts.map((scripts) => [...scripts].some((script) => script !== claim.script))
  if (!foreign.includes(true)) return []
  const aligner = new Aligner(index, claim, (source) => foreign[source] === true)
  return aligner.shortlist().map((unit) => aligner.align(unit))
}
