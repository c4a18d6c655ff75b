import { stemOf } from '../terms.ts'
import { endOfWord, GAP, HANGUL, LETTER, scriptOf } from '../words.ts'

/** Words with a common prefix of this length match, even if their stems differ: analysis, analyst. */
const PREFIX_LETTERS = 6
const LONGEST_SUFFIX = 12
const HAS_DIGIT = /\d/
const BUCKETS = 1024

/** What every word with this stem begins with: "happi" is the stem of "happy", and "hope" of "hoping". */
function beginningOf(stem: string): string {
  if (HAS_DIGIT.test(stem)) return stem
  return (stem.length > 3 && 'eil'.includes(stem.slice(-1)) ? stem.slice(0, -1) : stem).slice(0, PREFIX_LETTERS)
}

/** By the first two letters of a word, or by one Korean, Chinese or Japanese character. */
function bucketAt(text: string, at: number, script: number): number {
  const second = script === LETTER && at + 1 < text.length ? text.charCodeAt(at + 1) : 0
  return (text.charCodeAt(at) * 31 + (scriptOf(second) === LETTER ? second : 0)) % BUCKETS
}

/**
 * Finds the offsets of terms in folded text. One pass builds a hash table of word starts, with chaining, and only the
 * words in a term's bucket are stemmed. That is far cheaper than stemming every word.
 */
export class TermPositions {
  readonly #text: string
  /** The head of each bucket's linked list, then the next link for each offset. Offsets count from 1. */
  readonly #links: Int32Array

  constructor(text: string) {
    const links = new Int32Array(BUCKETS + text.length)
    let script = text ? scriptOf(text.charCodeAt(text.length - 1)) : GAP
    for (let at = text.length - 1; at >= 0; at--) {
      const before = at > 0 ? scriptOf(text.charCodeAt(at - 1)) : GAP
      if (script === LETTER ? before !== LETTER : script !== GAP) {
        const bucket = bucketAt(text, at, script)
        links[BUCKETS + at] = links[bucket] ?? 0
        links[bucket] = at + 1
      }
      script = before
    }
    this.#text = text
    this.#links = links
  }

  /** The offsets of a term from `termsOf`, in order. */
  offsetsOf(term: string): number[] {
    const text = this.#text
    const script = scriptOf(term.charCodeAt(0))
    const beginning = script === LETTER ? beginningOf(term) : term
    const mustStartWord = script === HANGUL && term.length === 1
    const mustHaveStem = script === LETTER && (term.length < PREFIX_LETTERS || HAS_DIGIT.test(term))
    const last = beginning.length - 1
    const places: number[] = []
    for (let link = this.#links[bucketAt(beginning, 0, script)]; link; link = this.#links[BUCKETS + link - 1]) {
      const at = link - 1
      if (text.charCodeAt(at + last) !== beginning.charCodeAt(last) || !text.startsWith(beginning, at)) continue
      if (mustStartWord && at > 0 && scriptOf(text.charCodeAt(at - 1)) === HANGUL) continue
      if (!mustHaveStem || this.#hasStem(at, term)) places.push(at)
    }
    return places
  }

  #hasStem(at: number, stem: string): boolean {
    const limit = Math.min(this.#text.length, at + stem.length + LONGEST_SUFFIX)
    const word = this.#text.slice(at, endOfWord(this.#text, at, LETTER, limit))
    return word === stem || stemOf(word) === stem
  }
}
