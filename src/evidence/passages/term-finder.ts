import { stemOf } from '../terms.ts'
import { CJK, endOfWord, foldForms, GAP, isDigit, LETTER, mayFold, scriptOf } from '../words.ts'
import { HIDDEN } from './hide-urls.ts'
import { relatedTo } from './related-words.ts'
import type { TranslationFinder } from './translation-finder.ts'
import type { TermCounts } from './units.ts'

const NONE = -1
/** Words that agree in this many first letters are taken as related: `Canadian` and `Canada`. */
const SHARED_PREFIX = 5
const CAPITALS_BEYOND_ASCII = /[\u00c0-\u052f]+/g
const HIDDEN_CODE = HIDDEN.charCodeAt(0)

const startKey = (a: number, b: number, c: number) => (((a | 0x20) * 31 + (b | 0x20)) * 37 + (c | 0x20)) & 0xfff
const gramKey = (first: number, second: number) => (first << 16) | second

/**
 * Finds a query's terms in text without making a string of each word. Only a word that starts as some term does is
 * stemmed, and each such word only once.
 */
export class TermFinder {
  /** Two numbers for each match: the term's index (doubled, plus one for a related word), and the word's position. */
  readonly hits: number[] = []
  private readonly starts = new Uint8Array(0x1000)
  private readonly stems = new Map<string, number>()
  private readonly prefixes = new Map<string, number>()
  private readonly grams = new Map<number, number>()
  private readonly known = new Map<string, number>()

  /** Set while a source in another language than the query's is scanned. */
  translations: TranslationFinder | undefined

  constructor(terms: readonly string[]) {
    for (const [index, term] of terms.entries()) for (const other of relatedTo(term)) this.add(other, 2 * index + 1)
    for (const [index, term] of terms.entries()) {
      this.add(term, 2 * index)
      if (term.length >= SHARED_PREFIX && !isDigit(term.charCodeAt(0)))
        this.prefixes.set(term.slice(0, SHARED_PREFIX), 2 * index + 1)
    }
  }

  private add(term: string, hit: number): void {
    const [first, second] = [term.charCodeAt(0), term.charCodeAt(1) || 0]
    if (scriptOf(first) !== LETTER) {
      this.starts[first & 0xfff] = 1
      this.grams.set(gramKey(first, second), hit)
      return
    }
    // Stemming may change the third letter of a short word, and a comma may follow any digit.
    const key = isDigit(first)
      ? startKey(first, 0, 0)
      : startKey(first, second, term.length > 3 ? term.charCodeAt(2) : 0)
    this.starts[key] = 1
    this.stems.set(term, hit)
  }

  /** Adds the matches between two offsets to `hits`, and fills in the counts. */
  scan(text: string, start: number, end: number, counts: TermCounts): void {
    const part = text.slice(start, end)
    if (!mayFold(part)) this.scanFolded(text, start, end, counts)
    else {
      // ASCII capitals are kept, to count names by.
      const folded = foldForms(part).replace(CAPITALS_BEYOND_ASCII, (run) => run.toLowerCase())
      this.scanFolded(folded, 0, folded.length, counts)
    }
  }

  private scanFolded(text: string, start: number, end: number, counts: TermCounts): void {
    let words = 0
    let names = 0
    let numbers = 0
    let hidden = 0
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at)
      if (code === 0x20) continue
      const script = scriptOf(code)
      if (script === GAP) {
        if (code === HIDDEN_CODE) hidden++
        continue
      }
      const wordEnd = endOfWord(text, at, script, end)
      const before = this.hits.length
      if (script === LETTER) {
        const hit = this.findWord(text, at, wordEnd)
        if (hit !== NONE) this.hits.push(hit, words)
      } else this.findGrams(text, at, wordEnd, script, words)
      if (this.translations?.mayMatch(text, at, wordEnd))
        for (const hit of this.translations.hitsOf(text.slice(at, wordEnd), script)) this.hits.push(hit, words)
      if (this.hits.length === before) {
        if (isDigit(code)) numbers++
        else if (code <= 0x5a && words > 0) names++
      }
      words += script === CJK ? (wordEnd - at + 1) >> 1 : 1
      at = wordEnd - 1
    }
    counts.words = words
    counts.names = names
    counts.numbers = numbers
    counts.hidden = hidden
  }

  private findWord(text: string, start: number, end: number): number {
    const first = text.charCodeAt(start)
    const second = end - start > 1 && !isDigit(first) ? text.charCodeAt(start + 1) : 0
    const startsAlike =
      this.starts[startKey(first, second, 0)] ||
      (end - start > 3 && this.starts[startKey(first, second, text.charCodeAt(start + 2))])
    if (!startsAlike) return NONE

    const word = text.slice(start, end)
    let hit = this.known.get(word)
    if (hit === undefined) {
      const stem = stemOf(word.toLowerCase())
      hit = this.stems.get(stem) ?? this.prefixes.get(stem.slice(0, SHARED_PREFIX)) ?? NONE
      this.known.set(word, hit)
    }
    return hit
  }

  private findGrams(text: string, start: number, end: number, script: number, position: number): void {
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at)
      if (!this.starts[code & 0xfff]) continue
      const place = script === CJK ? position + ((at - start) >> 1) : position
      const single = at === start || script === CJK ? this.grams.get(gramKey(code, 0)) : undefined
      if (single !== undefined) this.hits.push(single, place)
      // Korean spacing varies from writer to writer, so a pair split by a space or a line's end counts as related.
      const split = at + 1 === end
      if (split && (end + 1 >= text.length || text.charCodeAt(end) > 0x20)) continue
      const pair = this.grams.get(gramKey(code, text.charCodeAt(split ? at + 2 : at + 1)))
      if (pair !== undefined) this.hits.push(split ? pair | 1 : pair, place)
    }
  }
}
