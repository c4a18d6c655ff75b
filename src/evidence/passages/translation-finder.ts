import { type QueryWord, stemOf } from '../terms.ts'
import { type TableWord, tableWordsOf } from '../translation/table-words.ts'
import { foreignWords } from '../translation/translate-query.ts'
import { WordMatcher } from '../translation/word-matcher.ts'
import { wordTable } from '../translation/word-table.ts'
import { HANGUL, isDigit, LETTER } from '../words.ts'
import { generalIdf } from './common-terms.ts'
import type { Query } from './query.ts'
import { relatedTo } from './related-words.ts'

/** A match this strong, beside the word's best translation, counts as the word itself, and one that strong as related. */
const STRENGTH = { same: 0.75, related: 0.5 }
/** A rare word has only weak translations, and its best is taken to be at least this strong. */
const MIN_BEST = 0.7
/** What a word keeps of the match of one that is related to it: 배우 is "actor", and so "plays". */
const RELATED_WORTH = 0.6
const MAX_WORDS = 48
const NO_HITS: readonly number[] = []

const startOf = (text: string, at: number) => ((text.charCodeAt(at) & 31) << 5) | (text.charCodeAt(at + 1) & 31)

const pairAt = (text: string, at: number) => (text.charCodeAt(at) * 8191 + text.charCodeAt(at + 1)) & 0xffff

/** Finds a query's words in a text of another language. */
export class TranslationFinder {
  /** For a term of a word that the table knows, the general IDF of its English translation. */
  readonly idfs = new Map<number, number>()
  readonly #table = wordTable()
  readonly #matcher: WordMatcher
  /** For each part of the query's words, the indexes of the terms that spell it, and its best translation's strength. */
  readonly #parts: { terms: number[]; best: number }[] = []
  /** The English stems that match by meaning, and for their first two letters, a bit for each third. */
  readonly #stems = new Set<string>()
  readonly #starts = new Int32Array(1024)
  /** The Korean words that match by meaning: a flag for the hash of their first two syllables, or for their only one. */
  #korean: { pairs: Uint8Array; syllables: Set<number> } | undefined
  readonly #known = new Map<string, readonly number[]>()

  constructor(query: Query, words: readonly QueryWord[]) {
    const parts = words.slice(0, MAX_WORDS).flatMap((word) => this.#addWord(query, word))
    this.#matcher = new WordMatcher(this.#table, parts)
    for (const match of this.#matcher.englishMatches(STRENGTH.related * MIN_BEST)) {
      for (const stem of [match, ...relatedTo(match)]) {
        this.#stems.add(stem)
        // Stemming may change the third letter of a short word.
        ;(this.#starts[startOf(stem, 0)] as number) |= stem.length > 3 ? 1 << stem.charCodeAt(2) : -1
      }
    }
  }

  #addWord(query: Query, { word, script, terms }: QueryWord): TableWord[] {
    const table = this.#table
    const parts = tableWordsOf(table, word, script)
    for (const { text, row } of parts) {
      const spelling = parts.length > 1 ? terms.filter((term) => text.includes(term)) : terms
      const indexes = spelling.map((term) => query.terms.indexOf(term))
      const best = row < 0 ? 1 : table.strengthOf(row, 0)
      this.#parts.push({ terms: indexes, best: Math.max(MIN_BEST, best) })
      if (row < 0 || parts.length > 1 || text.length < terms.length - 1) continue
      const [stem = ''] = table.spellingsOf(table.linkOf(row, 0))
      for (const index of indexes) this.idfs.set(index, generalIdf(stem) * Math.min(1, best / STRENGTH.same))
    }
    return parts
  }

  #flagKorean() {
    const flags = { pairs: new Uint8Array(0x10000), syllables: new Set<number>() }
    for (const row of this.#matcher.matchingRows(HANGUL)) {
      if (!this.#matcher.byRow(row)?.some((strength) => strength >= STRENGTH.related * MIN_BEST)) continue
      for (const spelling of this.#table.spellingsOf(row)) {
        if (spelling.length === 1) flags.syllables.add(spelling.charCodeAt(0))
        else flags.pairs[pairAt(spelling, 0)] = 1
      }
    }
    return flags
  }

  #mayMatchKorean(text: string, start: number, end: number): boolean {
    this.#korean ??= this.#flagKorean()
    for (let at = start; at < end - 1; at++) if (this.#korean.pairs[pairAt(text, at)]) return true
    return this.#korean.syllables.has(text.charCodeAt(start)) || this.#matcher.maySoundAlikeAt(text, start, end)
  }

  /** False for most English and Korean words, which saves making a string of each and splitting it. */
  mayMatch(text: string, at: number, end: number): boolean {
    const first = text.charCodeAt(at)
    if (first >= 0xac00 && first <= 0xd7a3) return this.#mayMatchKorean(text, at, end)
    if (first > 0x7a) return true
    if (isDigit(first)) return false
    const thirds = this.#starts[startOf(text, at)] as number
    return ((thirds >> text.charCodeAt(at + 2)) & 1) === 1 || (first < 0x61 && this.#matcher.maySoundAlike(first))
  }

  /** The terms that a word of a source stands for, numbered as in `TermFinder.hits`. */
  hitsOf(word: string, script: number): readonly number[] {
    let hits = this.#known.get(word)
    if (!hits) {
      hits = this.#translate(word, script)
      this.#known.set(word, hits)
    }
    return hits
  }

  #translate(word: string, script: number): readonly number[] {
    const matcher = this.#matcher
    const folded = word.toLowerCase()
    const mayBeName = script !== LETTER || folded !== word
    if (!mayBeName && !this.#stems.has(stemOf(word))) return NO_HITS
    const hits: number[] = []
    for (const part of tableWordsOf(this.#table, folded, script)) {
      this.#addHits(hits, mayBeName ? matcher.byMeaningOrSound(part) : matcher.byMeaning(part), 1)
      if (!this.#stems.has(part.text)) continue
      for (const text of relatedTo(part.text))
        this.#addHits(hits, matcher.byMeaning({ ...part, text, row: this.#table.rowOf(text) }), RELATED_WORTH)
    }
    return hits
  }

  #addHits(hits: number[], matches: Float32Array | undefined, worth: number): void {
    if (!matches) return
    for (const [at, { terms, best }] of this.#parts.entries()) {
      const strength = (worth * (matches[at] as number)) / best
      if (strength < STRENGTH.related) continue
      for (const term of terms) {
        const hit = 2 * term + (strength < STRENGTH.same ? 1 : 0)
        if (!hits.includes(hit) && !hits.includes(2 * term)) hits.push(hit)
      }
    }
  }
}

/** The finder for sources of each script, made on first use. There is none where the query is in that script. */
export function translationFinders(query: Query): (script: number) => TranslationFinder | undefined {
  const finders = new Map<number, TranslationFinder | undefined>()
  return (script) => {
    if (!finders.has(script)) {
      const words = query.written.flatMap((each) => foreignWords(each, script))
      finders.set(script, words.length > 0 ? new TranslationFinder(query, words) : undefined)
    }
    return finders.get(script)
  }
}
