import { withoutEnding } from '../stop-words.ts'
import type { QueryWord } from '../terms.ts'
import { HANGUL, LETTER } from '../words.ts'
import { mayStartAlike, SYLLABLES_PER_INITIAL, soundOf } from './sounds.ts'
import { type TableWord, tableWordsOf, UNKNOWN_WEIGHT } from './table-words.ts'
import { WordMatcher } from './word-matcher.ts'
import { wordTable } from './word-table.ts'

/** A word of a query that the table lacks, to be found in another script by its sound. */
export interface UnknownName {
  /** The ranges of first letters, or of first syllables, that it may have in that script. Each end is excluded. */
  ranges: [string, string][]
  /** From `soundOf`. */
  sound: string
  /** How much a folded word of that script sounds like it, or 0 if too little. */
  likeness(word: string): number
}

/** Shorter words sound alike by chance. */
const MIN_LENGTH = { [LETTER]: 5, [HANGUL]: 3 }
/** The table has many English names whose Korean spelling it lacks, so a word this rare, in bits, counts as unknown. */
const RARE_WEIGHT = 16

const asName = (text: string, written: string): TableWord => ({ text, row: -1, weight: UNKNOWN_WEIGHT, written })

function rangesOf(sound: string, into: number): [string, string][] {
  const [first, count, step] = into === LETTER ? [0x61, 26, 1] : [0xac00, 19, SYLLABLES_PER_INITIAL]
  return Array.from({ length: count }, (_, at) => first + at * step)
    .filter((code) => mayStartAlike(sound, code))
    .map((code) => [String.fromCharCode(code), String.fromCharCode(code + step)])
}

/** The name that a Korean word may be in Latin letters, or an English word in Hangul. None if the table knows it. */
export function unknownNameOf({ word, script }: QueryWord, into: number): UnknownName | undefined {
  if (!(script === HANGUL && into === LETTER) && !(script === LETTER && into === HANGUL)) return undefined
  const table = wordTable()
  const bare = script === HANGUL ? withoutEnding(word) : word
  const known = tableWordsOf(table, word, script).filter(({ row, text }) => row >= 0 && text.length > 1)
  const isKnown =
    script === LETTER
      ? known.some(({ weight }) => weight < RARE_WEIGHT)
      : known.map(({ text }) => text).join('').length >= bare.length
  const sound = soundOf(bare)
  if (isKnown || !sound || bare.length < MIN_LENGTH[script]) return undefined
  const matcher = new WordMatcher(table, [asName(bare, word)])
  return {
    ranges: rangesOf(sound, into),
    sound,
    likeness(other) {
      // A word that the table knows is matched more strictly.
      const [part, ...rest] = tableWordsOf(table, other, into)
      return matcher.byMeaningOrSound(part && rest.length === 0 ? part : asName(other, other))?.[0] ?? 0
    },
  }
}
