import { type QueryWord, termsOf } from '../terms.ts'
import { LETTER } from '../words.ts'
import { mainScriptOf } from './language.ts'
import { type TableWord, tableWordsOf } from './table-words.ts'
import { WordMatcher } from './word-matcher.ts'
import { type WordTable, wordTable } from './word-table.ts'

/** One way to say a word: the index terms that spell it, and how well it matches, from 0 to 1. */
export interface Translation {
  terms: string[]
  strength: number
}

const MAX_WORDS = 24
const MAX_TRANSLATIONS = 16
const MIN_STRENGTH = 0.45
/** Of a Korean verb's forms, the stem, the past and the two that most often change its last syllable. */
const FORMS = 4

/**
 * The words that a text in this script is not likely to hold. Korean keeps English terms and Chinese characters as they
 * are, so those are translated only in a query of their own script. English keeps neither.
 */
export function foreignWords(words: readonly QueryWord[], into: number): QueryWord[] {
  const main = mainScriptOf(words.map(({ word }) => word).join(' '))
  return words.filter(
    ({ word, script }) => script !== into && (script === main || into === LETTER) && !/^\d/.test(word),
  )
}

/** A longer Korean, Chinese or Japanese word is found by its pairs of characters. An English one is a stem already. */
export const termsOfSpelling = (spelling: string, into: number) =>
  into === LETTER ? [spelling] : termsOf(spelling).filter((term) => term.length > 1 || spelling.length === 1)

/** For each word, the rows of a script that match it. */
function matchingRows(table: WordTable, words: TableWord[], into: number) {
  const matcher = new WordMatcher(table, words)
  const found = words.map(() => [] as { row: number; strength: number }[])
  for (const row of matcher.matchingRows(into, MIN_STRENGTH)) {
    matcher.byRow(row)?.forEach((strength, at) => {
      if (strength >= MIN_STRENGTH) found[at]?.push({ row, strength })
    })
  }
  return found
}

/**
 * The translations of each of a query's words into a script, the best first. A word that needs none stands for itself.
 * `names` has the spellings of those that were found by their sound.
 *
 * @example translateQuery(queryWordsOf('휴가 규정'), LETTER) // [[{ terms: ['vacat'], strength: 1 }, …], […]]
 */
export function translateQuery(
  words: readonly QueryWord[],
  into: number,
  names: ReadonlyMap<QueryWord, Translation[]> = new Map(),
): Translation[][] {
  const table = wordTable()
  const foreign = foreignWords(words, into)
  // A Korean name is split into words that it has nothing to do with.
  const owned = foreign
    .flatMap((word) =>
      (names.has(word) && into === LETTER ? [] : tableWordsOf(table, word.word, word.script)).map((part) => ({
        word,
        part,
      })),
    )
    .slice(0, MAX_WORDS)
  const parts = owned.map(({ part }) => part)
  const translated = matchingRows(table, parts, into).map((rows, at) =>
    rows
      .sort((a, b) => b.strength - a.strength || table.weightOf(a.row) - table.weightOf(b.row))
      .slice(0, MAX_TRANSLATIONS)
      .flatMap(({ row, strength }) =>
        table
          .spellingsOf(row)
          .slice(0, FORMS)
          .map((spelling) => ({ terms: termsOfSpelling(spelling, into), strength })),
      )
      // Korean text often keeps an English term as it is.
      .concat(/^[a-z]/.test(parts[at]?.text ?? '') ? { terms: [parts[at]?.text ?? ''], strength: 1 } : []),
  )
  const kept = words.filter((word) => !foreign.includes(word)).flatMap(({ terms }) => terms)
  const named = [...names].map(([word, spellings]) => [
    ...spellings,
    ...translated.filter((_, at) => owned[at]?.word === word).flat(),
  ])
  const others = translated.filter((_, at) => !names.has(owned[at]?.word as QueryWord))
  return [...others, ...named, ...kept.map((term) => [{ terms: [term], strength: 1 }])]
}
