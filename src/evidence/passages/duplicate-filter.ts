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
  /** The hashes that carry facts: of each name, and of each number with the number before it. */
  facts: number[]
  sentenceHash: number
}

/** A sentence that has been read, as later ones are held against it. */
interface SeenSentence {
  bigrams: Hashes
  words: Hashes
  facts: Hashes
  text: string
  isNegated: boolean | undefined
}

type Hashes = Pick<number[], 'includes'>

/** A short list is scanned faster than a set is built. A long one would be scanned for every sentence to come. */
function hashesOf(list: number[]): Hashes {
  if (list.length <= MAX_LINEAR_SCAN) return list
  const set = new Set(list)
  return { includes: (hash) => set.has(hash) }
}

/** Small enough to be stored without an allocation. */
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

/** What the model has read, to tell a sentence that adds nothing to it. */
export class DuplicateFilter {
  private readonly read: SeenSentence[] = []
  private readonly sentenceHashes = new Set<number>()
  /** By a pair's hash, the last sentence to hold it, counted from 1. A clash only costs one of many ways to find it. */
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
    const earlier = {
      text,
      words: hashesOf(words),
      bigrams: hashesOf(bigrams),
      facts: hashesOf(facts),
      isNegated: undefined,
    }
    const number = this.read.push(earlier)
    this.sentenceHashes.add(sentenceHash)
    for (const bigram of bigrams) this.lastSentenceByBigram[bigram & (this.lastSentenceByBigram.length - 1)] = number
  }

  /**
   * Whether the sentence says something new; if so, it counts as read from now on. A line that takes its meaning from
   * a `label` ("Free", under a plan's name) is new under each label.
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
