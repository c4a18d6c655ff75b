import { splitSentences } from '../sentences.ts'
import { STOP_WORDS } from '../stop-words.ts'
import { CJK, endOfWord, foldForms, GAP, isDigit, LETTER, scriptOf } from '../words.ts'
import { hideUrls } from './hide-urls.ts'

/** In a near-duplicate, at most this share of the pairs of neighbouring words is new. */
const MAX_NEW_BIGRAM_SHARE = 0.25
const MAX_TABLE_SIZE = 1 << 18
const MAX_LINEAR_SCAN = 256

const FOOTNOTE = /\[\^?\d{1,3}\\?\]/g
const NEGATION = /\b(?:no|not|never|cannot|without)\b|n['’]t\b|[않없못]|아니|[不没]|ない/i

interface Sentence {
  text: string
  /** Hashes of its words, and of each word with the one before it. */
  words: number[]
  bigrams: number[]
  /** Hashes of the names and of each pair of consecutive numbers. */
  facts: number[]
  sentenceHash: number
}

/** A sentence that the model has seen. Later sentences are compared with it. */
interface SeenSentence {
  bigrams: Hashes
  words: Hashes
  facts: Hashes
  text: string
  isNegated?: boolean
}

type Hashes = Pick<number[], 'includes'>

/** Scanning a short list is faster than building a set. */
function hashesOf(list: number[]): Hashes {
  if (list.length <= MAX_LINEAR_SCAN) return list
  const set = new Set(list)
  return { includes: (hash) => set.has(hash) }
}

/** Combines two hashes. The result fits V8's small integers, which need no allocation. */
const mix = (a: number, b: number) => Math.imul(Math.imul(a, 31) ^ b ^ (b >>> 15), 0x9e3779b1) >> 2

function readSentence(raw: string): Sentence {
  const text = foldForms(raw.includes('[') ? raw.replace(FOOTNOTE, '') : raw)
  const words: number[] = []
  const bigrams: number[] = []
  const facts: number[] = []
  let before = 0
  let sentenceHash = 0
  let lastNumber = 0
  for (let at = 0, { length } = text; at < length; at++) {
    const first = text.charCodeAt(at)
    const script = scriptOf(first)
    if (script === GAP) continue
    const end = script === CJK ? at + 1 : endOfWord(text, at, script, length)
    const lowerCase = script === LETTER ? 0x20 : 0
    let word = 1
    for (let letter = at; letter < end; letter++)
      word = Math.imul(word ^ (text.charCodeAt(letter) | lowerCase), 0x01000193)
    word = mix(0, word)
    const opens = words.length === 0
    if (!opens) bigrams.push(mix(before, word))
    if (isDigit(first)) {
      facts.push(lastNumber === 0 ? word : mix(lastNumber, word))
      lastNumber = word
    }
    // Korean has no capitals, but a sentence mostly opens with its subject.
    else if (opens ? !STOP_WORDS.has(text.slice(at, end).toLowerCase()) : first <= 0x5a) facts.push(word)
    words.push(word)
    before = word
    sentenceHash = mix(sentenceHash, word)
    at = end - 1
  }
  return { text, words, bigrams, facts, sentenceHash }
}

function isNearDuplicate(sentence: Sentence, earlier: SeenSentence): boolean {
  let allowed = MAX_NEW_BIGRAM_SHARE * sentence.bigrams.length
  let fresh = false
  for (const bigram of sentence.bigrams) {
    if (earlier.bigrams.includes(bigram)) continue
    if (--allowed < 0) return false
    fresh = true
  }
  if (!sentence.facts.every((fact) => earlier.words.includes(fact) || earlier.facts.includes(fact))) return false
  if (!fresh) return true
  earlier.isNegated ??= NEGATION.test(earlier.text)
  return NEGATION.test(sentence.text) === earlier.isNegated
}

/** Remembers the sentences that the model has seen, and detects near-duplicates of them. */
export class DuplicateFilter {
  private readonly read: SeenSentence[] = []
  private readonly sentenceHashes = new Set<number>()
  /** Maps a bigram's hash to the last sentence that has it, from 1. A collision loses only that bigram. */
  private readonly lastSentenceByBigram: Int32Array

  /** `characters` is the size of the text that sentences will come from. */
  constructor(seen: readonly string[], characters: number) {
    const all = seen.reduce((sum, passage) => sum + passage.length, characters)
    this.lastSentenceByBigram = new Int32Array(Math.min(MAX_TABLE_SIZE, 2 ** Math.ceil(Math.log2(1 + all / 2))))
    for (const passage of seen) {
      const text = hideUrls(passage)
      for (const { start, end } of splitSentences(text)) this.remember(readSentence(text.slice(start, end)))
    }
  }

  private remember({ text, words, bigrams, facts, sentenceHash }: Sentence): void {
    const seen = { text, words: hashesOf(words), bigrams: hashesOf(bigrams), facts: hashesOf(facts) }
    const number = this.read.push(seen)
    this.sentenceHashes.add(sentenceHash)
    for (const bigram of bigrams) this.lastSentenceByBigram[bigram & (this.lastSentenceByBigram.length - 1)] = number
  }

  /**
   * Returns whether the sentence is new, and remembers it if so. A line that depends on its `label` ("Free", under a
   * plan's name) is new under each label.
   */
  addIfNew(text: string, label?: string): boolean {
    const sentence = readSentence(text)
    if (this.sentenceHashes.has(sentence.sentenceHash)) return false
    let compared: SeenSentence | undefined
    for (const bigram of sentence.bigrams) {
      const number = this.lastSentenceByBigram[bigram & (this.lastSentenceByBigram.length - 1)]
      const earlier = number ? this.read[number - 1] : undefined
      if (!earlier || earlier === compared || !earlier.bigrams.includes(bigram)) continue
      if (isNearDuplicate(sentence, earlier)) return false
      compared = earlier
    }
    if (label === undefined) {
      this.remember(sentence)
      return true
    }
    const { size } = this.sentenceHashes
    return this.sentenceHashes.add(mix(readSentence(label).sentenceHash, ~sentence.sentenceHash)).size > size
  }
}
