import { stem } from 'porter2'
import { STOP_WORDS, UNSPACED_STOP_WORDS, withoutEnding } from './stop-words.ts'
import { foldText, forEachWord, HANGUL, isDigit, isHan, LETTER } from './words.ts'

/** The stem of a folded word of letters and digits. */
export function stemOf(word: string): string {
  return isDigit(word.charCodeAt(word.length - 1)) || word.includes(',') ? word.replaceAll(',', '') : stem(word)
}

function addTerms(terms: string[], word: string, script: number): string[] {
  if (script === LETTER) {
    terms.push(stemOf(word))
    return terms
  }
  // Indexing the first syllable matches a one-syllable Korean noun with any particle.
  for (let at = 0; at < word.length; at++) {
    const standsAlone = script === HANGUL ? at === 0 : word.length === 1 || isHan(word.charCodeAt(at))
    if (standsAlone) terms.push(word.charAt(at))
    if (at + 1 < word.length) terms.push(word.slice(at, at + 2))
  }
  return terms
}

/**
 * The index terms of a text, in order and with repeats: English stems; for a Korean word, its first syllable and its
 * pairs of syllables; for Chinese and Japanese, pairs of characters and each Chinese character. A term holds only
 * letters and digits.
 *
 * @example termsOf('Cafés in 서울은') // ['cafe', 'in', '서', '서울', '울은']
 */
export function termsOf(text: string): string[] {
  const terms: string[] = []
  forEachWord(foldText(text), (word, script) => addTerms(terms, word, script))
  return terms
}

export interface QueryWord {
  /** Folded, with its ending. */
  word: string
  script: number
  terms: string[]
}

/** The terms of `queryTermsOf`, word by word. */
export function queryWordsOf(text: string): QueryWord[] {
  const words: QueryWord[] = []
  const folded = foldText(text)
  forEachWord(folded.replace(UNSPACED_STOP_WORDS, ' '), (word, script) => {
    const bare = script === HANGUL ? withoutEnding(word) : word
    if (!STOP_WORDS.has(word) && !STOP_WORDS.has(bare)) words.push({ word, script, terms: addTerms([], bare, script) })
  })
  if (words.length === 0)
    forEachWord(folded, (word, script) => words.push({ word, script, terms: addTerms([], word, script) }))
  return words
}

/**
 * The terms to look for: those of `termsOf`, less stop words and particles. A text of nothing but stop words
 * ("The Who") keeps them.
 *
 * @example queryTermsOf('서울의 인구는 얼마인가?') // ['서', '서울', '인', '인구']
 */
export function queryTermsOf(text: string): string[] {
  return queryWordsOf(text).flatMap(({ terms }) => terms)
}
