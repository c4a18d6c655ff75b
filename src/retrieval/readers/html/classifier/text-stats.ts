import { extendKey } from '../tags.ts'

/** The same word is a different token in each namespace. */
export const NAMESPACE = { markup: 1, cue: 2, text: 3, opening: 4, whole: 5, link: 6, shape: 7, page: 8 } as const

export const tokenOf = (namespace: number, key: number): number => (Math.imul(key, 31) + namespace) & 0x3fffffff

/**
 * Adds the words of a class list, id or address to `tokens`. Words are runs of ASCII letters, cut again where
 * camel case cuts them, so `postBody-2` and `post_body` agree.
 */
export function addNameTokens(tokens: number[], namespace: number, source: string, from = 0, to = source.length): void {
  let key = 0
  let length = 0
  let afterLower = false
  for (let at = from; at <= to; at++) {
    const code = at < to ? source.charCodeAt(at) : 32
    const isLower = code >= 97 && code <= 122
    const isUpper = code >= 65 && code <= 90
    if (!isLower && (!isUpper || afterLower)) {
      if (length > 1) tokens.push(tokenOf(namespace, key))
      key = 0
      length = 0
    }
    if (isLower || isUpper) {
      key = extendKey(key, code)
      length++
    }
    afterLower = isLower
  }
}

/** Only the start of a long text is cut into words and counted; the counts are used as shares. */
const SAMPLE = 180

type Counts = Record<'dense' | 'commas' | 'stops' | 'digits' | 'capitals' | 'symbols', number> & { hasPrice: boolean }

/** Language-independent statistics of a text. */
export class TextStats {
  /** The keys of its first words. Every number is the same word, and so is each Chinese or Japanese character. */
  readonly words: number[] = []
  /** Its length in letters, where a character of a dense script counts for more. */
  readonly length: number
  /** Equal for equal texts. */
  readonly key: number
  readonly commas: number
  readonly stops: number
  readonly digits: number
  readonly capitals: number
  readonly symbols: number
  readonly hasPrice: boolean
  /** 0 for a letter, 1 for a digit, 2 for a bracket or other sign, then a colon, an ellipsis, a question, a stop. */
  readonly ending: number

  constructor(text: string) {
    const sample = Math.min(text.length, SAMPLE)
    let word = 0
    let key = text.length
    const counts: Counts = { dense: 0, commas: 0, stops: 0, digits: 0, capitals: 0, symbols: 0, hasPrice: false }
    for (let at = 0; at < sample; at++) {
      const code = text.charCodeAt(at)
      key = extendKey(key, code)
      if (code >= 97 && code <= 122) word = extendKey(word, code)
      else if (code >= 48 && code <= 57) {
        counts.digits++
        word ||= 48
      } else if (isOtherLetter(code)) {
        if (code <= 90) counts.capitals++
        else if (code >= 0xac00) counts.dense++
        word = extendKey(word, code)
      } else {
        if (word !== 0) this.words.push(word)
        word = 0
        if (code !== 32) countNonLetter(code, counts, this.words)
      }
    }
    if (word !== 0) this.words.push(word)
    const size = Math.max(sample, 1)
    this.length = text.length * (1 + counts.dense / size)
    this.key = key
    this.commas = counts.commas / size
    this.stops = counts.stops / size
    this.digits = counts.digits / size
    this.capitals = counts.capitals / size
    this.symbols = counts.symbols / size
    this.hasPrice = counts.hasPrice
    this.ending = endingOf(text)
  }
}

/** An ASCII capital, a letter of another alphabet, or a Hangul syllable. */
const isOtherLetter = (code: number) =>
  (code >= 65 && code <= 90) || (code >= 0xc0 && code < 0x2000) || (code >= 0xac00 && code < 0xd7b0)

/** A Chinese or Japanese character is a word by itself, and so is any symbol but an apostrophe or a hyphen. */
function countNonLetter(code: number, counts: Counts, words: number[]): void {
  if (code === 44 || code === 0x3001 || code === 0xff0c) counts.commas++
  else if (code === 46 || code === 33 || code === 63 || code === 0x3002) counts.stops++
  else if (code >= 0x3040 && code < 0xa000) {
    counts.dense += 2
    words.push(code)
  } else {
    counts.symbols++
    counts.hasPrice ||= code === 36 || code === 0xa3 || code === 0xa5 || code === 0x20ac || code === 0x20a9
    if (code !== 39 && code !== 45 && code !== 0x2019) words.push(code)
  }
}

function endingOf(text: string): number {
  const last = text.charAt(text.length - 1)
  const code = last.charCodeAt(0)
  if (code >= 97 && code <= 122) return 0
  if (code >= 48 && code <= 57) return 1
  if (last === '…' || text.endsWith('...') || text.endsWith('…]')) return 4
  if ('.!。।۔"”“»」'.includes(last)) return 6
  if (last === '?' || last === '？') return 5
  if (last === ':') return 3
  return /\p{L}/u.test(last) ? 0 : 2
}
