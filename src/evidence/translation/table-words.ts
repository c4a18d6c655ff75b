import { KOREAN_ENDINGS, STOP_WORDS, withoutEnding } from '../stop-words.ts'
import { stemOf } from '../terms.ts'
import { CJK, HANGUL, isDigit, isHan, LETTER } from '../words.ts'
import type { WordTable } from './word-table.ts'

/** A word of a text, or a part of a compound, as the table knows it. */
export interface TableWord {
  /** An English word's stem, or the characters of any other. */
  text: string
  /** Its row in the table, or -1. */
  row: number
  /** How rare it is, in bits. */
  weight: number
  /** The whole word that it is a part of. A name is often split wrongly, so this is what is matched by sound. */
  written: string
}

const LONGEST_SPELLING = 8
/** The weight of a word that the table lacks. */
export const UNKNOWN_WEIGHT = 20
/** What a part costs when a word is split. Its weight is added, so a split into few and common parts wins. */
const COST = { part: 6, ending: 7, unknownCharacter: 26 }
/** Forms of 하다, 있다 and 되다, which carry only grammar, and words that do the work of a particle. */
const AUXILIARY =
  /^(?:[합됩]니|[했있됐]|[한된]다|[하되][는고며면지여어었였나게기]|[할될한된해]$|것[이입은을]|위[해한]|대[해한]|번째)/
const KATAKANA_RUNS = /([ァ-ヴー]{3,})/

/** For each length, the last part of the likeliest split of that much of a run, by dynamic programming. */
function bestSplits(table: WordTable, run: string, script: number) {
  const best: { cost: number; start: number; row: number }[] = [{ cost: 0, start: 0, row: -1 }]
  for (let end = 1; end <= run.length; end++) {
    let chosen = { cost: (best[end - 1]?.cost ?? 0) + COST.unknownCharacter, start: end - 1, row: -1 }
    for (let start = Math.max(0, end - LONGEST_SPELLING); start < end; start++) {
      const text = run.slice(start, end)
      const isEnding = start > 0 && KOREAN_ENDINGS.has(text)
      const row = isEnding ? -1 : table.rowOf(text)
      if (row < 0 && !isEnding) continue
      // No Korean word starts with an ending.
      const asEnding = start === 0 && script === HANGUL ? COST.unknownCharacter : COST.ending
      const own = (row >= 0 && table.weightOf(row)) || asEnding
      const cost = (best[start]?.cost ?? 0) + own + COST.part
      if (cost < chosen.cost) chosen = { cost, start, row }
    }
    best.push(chosen)
  }
  return best
}

/** The words of the table that a run of characters is made of. */
function split(table: WordTable, run: string, script: number): TableWord[] {
  const best = bestSplits(table, run, script)
  const parts: TableWord[] = []
  for (let end = run.length; end > 0; ) {
    const { start = 0, row = -1 } = best[end] ?? {}
    const text = run.slice(start, end)
    // A single syllable inside a Korean word is nearly always a suffix, and a single kana a particle.
    const isWord = text.length > 1 || (script === HANGUL ? start === 0 : isHan(text.charCodeAt(0)))
    if (row >= 0 && isWord && table.weightOf(row) > 0 && !STOP_WORDS.has(text))
      parts.push({ text, row, weight: table.weightOf(row), written: script === HANGUL ? run : text })
    end = start
  }
  return parts.reverse()
}

function unspacedWordsOf(table: WordTable, run: string): TableWord[] {
  return run.split(KATAKANA_RUNS).flatMap((piece, at) => {
    const parts = split(table, piece, CJK)
    const isName = at % 2 === 1 && parts.map(({ text }) => text).join('') !== piece
    return isName ? [{ text: piece, row: -1, weight: UNKNOWN_WEIGHT, written: piece }] : parts
  })
}

/**
 * The words of the table that a word from `forEachWord` is made of, less stop words, endings and numbers. A word that
 * the table lacks is kept whole, with no row.
 *
 * @example tableWordsOf(table, '기준금리를', HANGUL) // 기준, 금리
 */
export function tableWordsOf(table: WordTable, word: string, script: number): TableWord[] {
  if (STOP_WORDS.has(word) || isDigit(word.charCodeAt(0))) return []
  if (script === CJK) return unspacedWordsOf(table, word)
  if (script === LETTER) {
    const text = stemOf(word)
    const row = table.rowOf(text)
    return [{ text, row, weight: row < 0 ? UNKNOWN_WEIGHT : table.weightOf(row), written: word }]
  }
  const bare = withoutEnding(word)
  if (STOP_WORDS.has(bare) || AUXILIARY.test(word)) return []
  // 배우는 is both "the actor" and "learning". Nouns matter more.
  const isNoun = bare.length > 1 && /^[은는을를]$/.test(word.slice(bare.length)) && table.rowOf(bare) >= 0
  const parts = split(table, isNoun ? bare : word, script)
  if (parts.length > 0 || table.rowOf(word) >= 0 || table.rowOf(bare) >= 0) return parts
  return [{ text: bare, row: -1, weight: UNKNOWN_WEIGHT, written: word }]
}
