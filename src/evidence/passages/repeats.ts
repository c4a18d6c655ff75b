import { splitSentences } from '../sentences.ts'
import { STOP_WORDS } from '../stop-words.ts'
import { CJK, endOfWord, foldForms, GAP, isDigit, LETTER, scriptOf } from '../words.ts'
import { hideAddresses } from './addresses.ts'

/** In a near-duplicate, at most this share of the pairs of neighbouring words is new. */
const MOST_NEW = 0.25
/** How many earlier sentences one is compared with, of those that share a pair of words with it. */
const MOST_COMPARED = 8

const FOOTNOTE = /\[\^?\d{1,3}\\?\]/g
const NEGATION = /\b(?:no|not|never|cannot|without)\b|n['’]t\b|[않없못]|아니|[不没]|ない/i

interface Sentence {
  text: string
  /** Hashes of its words, and of each word with the one before it. */
  words: number[]
  pairs: number[]
  /** The hashes that carry facts: of each name, and of each number with the word before it. */
  facts: number[]
  all?: ReadonlySet<number>
}

/** Small enough to be stored without an allocation. */
const mix = (a: number, b: number) => (Math.imul(a, 0x9e3779b1) + b + 1) >> 2

function readSentence(raw: string): Sentence {
  const text = foldForms(raw.includes('[') ? raw.replace(FOOTNOTE, '') : raw)
  const words: number[] = []
  const pairs: number[] = []
  const facts: number[] = []
  let before = 0
  for (let at = 0; at < text.length; at++) {
    const first = text.charCodeAt(at)
    const script = scriptOf(first)
    if (script === GAP) continue
    const end = script === CJK ? at + 1 : endOfWord(text, at, script)
    const lowerCase = script === LETTER ? 0x20 : 0
    let word = 0x811c9dc5
    for (let letter = at; letter < end; letter++)
      word = Math.imul(word ^ (text.charCodeAt(letter) | lowerCase), 0x01000193)
    word = mix(word, 0)
    const opens = words.length === 0
    if (!opens) pairs.push(mix(before, word))
    if (isDigit(first)) facts.push(opens ? word : mix(before, word))
    // Korean has no capitals, but a sentence mostly opens with its subject.
    else if (opens ? !STOP_WORDS.has(text.slice(at, end).toLowerCase()) : first <= 0x5a) facts.push(word)
    words.push(word)
    before = word
    at = end - 1
  }
  return { text, words, pairs, facts }
}

function repeats(sentence: Sentence, earlier: Sentence): boolean {
  earlier.all ??= new Set([...earlier.words, ...earlier.pairs])
  const { all } = earlier
  if (!sentence.facts.every((fact) => all.has(fact))) return false
  const fresh = sentence.pairs.filter((pair) => !all.has(pair)).length
  if (fresh > MOST_NEW * sentence.pairs.length) return false
  return fresh === 0 || NEGATION.test(sentence.text) === NEGATION.test(earlier.text)
}

/** What the model has read, to tell a sentence that adds nothing to it. */
export class Repeats {
  private readonly firstHolder = new Map<number, Sentence>()
  private readonly labelled = new Set<string>()

  constructor(seen: readonly string[]) {
    for (const passage of seen) {
      const text = hideAddresses(passage)
      for (const { start, end } of splitSentences(text)) {
        const sentence = readSentence(text.slice(start, end))
        this.remember(sentence, keysOf(sentence))
      }
    }
  }

  private remember(sentence: Sentence, keys: readonly number[]): void {
    for (const key of keys) if (!this.firstHolder.has(key)) this.firstHolder.set(key, sentence)
  }

  /**
   * Whether the sentence says something new; if so, it counts as read from now on. A line that takes its meaning from
   * a `label` ("Free", under a plan's name) is new under each label.
   */
  admits(text: string, label?: string): boolean {
    const sentence = readSentence(text)
    const keys = keysOf(sentence)
    const compared: Sentence[] = []
    for (const key of keys) {
      const earlier = this.firstHolder.get(key)
      if (!earlier || compared.includes(earlier)) continue
      if (repeats(sentence, earlier)) return false
      if (compared.push(earlier) === MOST_COMPARED) break
    }
    if (label === undefined) {
      this.remember(sentence, keys)
      return true
    }
    const { size } = this.labelled
    return this.labelled.add(`${label}\n${sentence.words}`).size > size
  }
}

/** The whole sentence's hash comes first, so that an exact repeat is always found. */
function keysOf({ words, pairs }: Sentence): number[] {
  return [words.reduce(mix, 0), ...pairs]
}
