import { STOP_WORDS } from '../evidence/stop-words.ts'
import { matchesOf } from './match.ts'
import { scaledNumbersOf } from './scaled-numbers.ts'

export type PrivateLeak = 'identifier' | 'number' | 'phrase'

/** An identifier, a long number or four running words. Case, spacing, punctuation and Korean particles are left out. */
export interface Token {
  kind: PrivateLeak
  text: string
  /** With its separators, for a look-up in an index. */
  spelling: string
  /** Part of a longer identifier or number. It matches only a whole one, so 4250000 does not match 150000. */
  isPart?: boolean
  /** How much a match shows that two texts have one origin. 1 is enough; `node.js`, `50,000` or "in New York City" is less. */
  weight?: number
}

const SHORTEST = { identifier: 4, number: 5 }
/** A longer identifier or number is known by its beginning. */
const LONGEST = 32
const LONGEST_PHRASE = 96
const RUNNING_WORDS = 4
/** Three such matches are enough. */
const WEAK = 0.34
const MAX_SEGMENTS = 8
/** A long random string is also known by its slices, which overlap. */
const SLICE = { length: 9, step: 3 }

const NAME = /[a-z\d]+(?:[-_.@/:][a-z\d]+)*/gi
const IDENTIFIER_SIGN = /[a-z][-./:]?\d|\d[-./:]?[a-z]|[_@]|[a-z]{2}\.[a-z]{2}/i
const CAMEL_CASE = /^[a-z]{2,}[A-Z][a-z]|[a-z][A-Z][a-z]+[A-Z]/
/** "3rd", "1990s", "500mb" and "30-day" are words. */
const QUANTITY = /^[\d.:]+(?:[a-z]{1,3}|(?:-[a-z]+)+)$/i
const NUMBER = /\d+(?:[-,.]\d+)*/g
const YEAR = /^\D?(?:19|20)\d\d$/
const DATE = /^(?:19|20)\d\d[-.](?:\d\d?(?:[-.]\d\d?)?|(?:19|20)\d\d)$/

// Chinese and Japanese have no spaces: each character is taken as half a word.
const WORD =
  /[가-힣]+|([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]+|\p{L}+/gu
const ENDING =
  '(?:에서|에게|한테|으로|부터|까지|보다|처럼|이나|이랑|이며|이고|이다|입니다|합니다|됩니다|한다|된다|했다|하는|되는|하고|하여|[은는이가을를의에와과도만로랑들할될한된])'
const ENDINGS = new RegExp(`(?<=[가-힣])${ENDING}{1,4}$`)
/** A particle on a Latin word or a number, and the English possessive. */
const LOOSE_ENDINGS = new RegExp(`(?<=[a-z\\d)"'’”])${ENDING}{1,4}(?![가-힣])|['’]s\\b`, 'g')
/** The number of a code in another script: 청룡-5521, 인사_07, 12가3456. */
const CODE_NUMBER = /(?:-|_|(?=\d{3}))(?:(?<=[\p{L}\d][^\P{L}a-zA-Z][-_])|(?<=[가-힣\d][가-힣]))\d{2,30}/gu
/** What makes that number a quantity: more of it, or a counter, as in 최대300명. */
const QUANTITY_GOES_ON = new RegExp(`^(?:[,.]?\\d|%|\\p{sc=Han}|(?![호번]?${ENDING}{0,4}(?![가-힣]))[가-힣])`, 'u')
/** Normalizing sorts a row of combining marks in quadratic time, so it is given short runs. */
const UNUSUAL_RUN = /[^\0-~가-힣]{1,512}/gu

const normalize = (text: string) =>
  text.replace(UNUSUAL_RUN, (run) =>
    run
      .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
      .replace(/[\p{Pd}−ㅡー]/gu, '-')
      .normalize('NFKC'),
  )

export const alphanumeric = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '')
const isIdentifier = (name: string) => (IDENTIFIER_SIGN.test(name) || CAMEL_CASE.test(name)) && !QUANTITY.test(name)

function identifiersOf(text: string): Token[] {
  const tokens: Token[] = []
  const add = (spelling: string, plain: string, isPart: boolean) => {
    if (plain.length < SHORTEST.identifier) return
    const weight = /\d.*\d|@/.test(spelling.slice(0, LONGEST)) ? 1 : 0
    tokens.push({ kind: 'identifier', text: plain.slice(0, LONGEST), spelling, isPart, weight: isPart ? 0 : weight })
  }
  for (const [match] of matchesOf(NAME, text)) {
    if (match.length < SHORTEST.identifier || !isIdentifier(match)) continue
    for (const name of new Set([match, ...match.split(/[/:@]/, MAX_SEGMENTS).filter(isIdentifier)])) {
      add(name, alphanumeric(name), false)
    }
    const segments = match.toLowerCase().split(/[-_.@/:]/, MAX_SEGMENTS)
    for (const [first, segment] of segments.entries()) {
      for (let end = first + 1; end <= segments.length; end++) add(match, segments.slice(first, end).join(''), true)
      if (segment.length < 2 * SLICE.length || !/\d/.test(segment)) continue
      for (let at = 0; at + SLICE.length <= segment.length; at += SLICE.step) {
        add(match, segment.slice(at, at + SLICE.length), false)
      }
    }
  }
  return tokens
}

/** Such a code is known by its last two letters and its number, since no space need stand before it. */
function nonLatinCodesOf(text: string): Token[] {
  return matchesOf(CODE_NUMBER, text).flatMap(({ 0: number, index }) => {
    const end = index + number.length
    if (QUANTITY_GOES_ON.test(text.slice(end, end + LONGEST))) return []
    const [name = ''] = /[\p{L}\d]+$/u.exec(text.slice(Math.max(0, index - LONGEST), index)) ?? []
    const weight = /\d{3}/.test(number) && !YEAR.test(number) ? 1 : WEAK
    return { kind: 'identifier', text: alphanumeric(name.slice(-2) + number), spelling: name + number, weight }
  })
}

const amountsOf = (text: string): Token[] =>
  scaledNumbersOf(text)
    .filter(({ digits }) => digits.length >= SHORTEST.number)
    .map(({ spelling, digits }) => ({ kind: 'number', text: digits, spelling, weight: WEAK }))

function numbersOf(text: string): Token[] {
  const tokens: Token[] = []
  for (const [spelling] of matchesOf(NUMBER, text)) {
    const digits = spelling.length < SHORTEST.number || DATE.test(spelling) ? '' : alphanumeric(spelling)
    if (digits.length < SHORTEST.number) continue
    tokens.push({
      kind: 'number',
      text: digits.slice(0, LONGEST),
      spelling,
      weight: /^\d\d0+$/.test(digits) ? WEAK : 1,
    })
    const head = digits.slice(0, LONGEST / 2)
    for (let start = 0; start < head.length; start++) {
      for (let end = start + SHORTEST.number; end <= head.length; end++) {
        tokens.push({ kind: 'number', text: head.slice(start, end), spelling, isPart: true })
      }
    }
  }
  return tokens
}

/** `size` is how much of a word it is. A Korean counter belongs to its number: 2024년 3월 is two words. */
function wordsOf(text: string): { stem: string; size: number }[] {
  const plain = text.toLowerCase().replace(LOOSE_ENDINGS, '')
  return matchesOf(WORD, plain).map(({ 0: word, 1: ideograph, index }) => {
    if (word < '가') return { stem: word, size: ideograph ? 0.5 : 1 }
    return { stem: word.replace(ENDINGS, ''), size: /\d/.test(plain.charAt(index - 1)) ? 0 : 1 }
  })
}

/** One word among stop words ("one of the most") tells no more than that word, so it is not a phrase. */
function phrasesOf(text: string): Token[] {
  const words = wordsOf(text)
  const isContent = words.map(({ stem }) => !STOP_WORDS.has(stem))
  const tokens: Token[] = []
  for (let first = 0; first < words.length; first++) {
    if (words[first]?.size === 0) continue
    let [phrase, spelling, count, content] = ['', '', 0, 0]
    for (let at = first; count < RUNNING_WORDS && at < words.length; at++) {
      const { stem = '', size = 1 } = words[at] ?? {}
      phrase += stem
      spelling += ` ${stem}`
      count += size
      if (isContent[at]) content += size
    }
    if (count < RUNNING_WORDS || content < 2) continue
    tokens.push({ kind: 'phrase', text: phrase, spelling, weight: content >= RUNNING_WORDS ? 1 : WEAK })
  }
  return tokens
}

export const stemsOf = (text: string): string[] => wordsOf(normalize(text)).map(({ stem }) => stem)

/** The identifiers and long numbers of a text. */
export function codesOf(text: string): Token[] {
  const plain = normalize(text)
  return [...identifiersOf(plain), ...nonLatinCodesOf(plain), ...numbersOf(plain), ...amountsOf(plain)]
}

export const tokensOf = (text: string): Token[] => [...codesOf(text), ...phrasesOf(normalize(text))]

const joinDigits = (text: string) => text.replace(/(?<=\d)[-,. ](?=\d)/g, '')

/** The text in the form in which a token of this kind is a substring of it. */
export function searchableForm(text: string, kind: PrivateLeak): string {
  if (kind === 'phrase') return stemsOf(text).join('')
  const plain = normalize(text)
  if (kind === 'identifier') return alphanumeric(plain)
  return [joinDigits(plain), ...amountsOf(plain).map((amount) => amount.text)].join('\n')
}

/** 52 bits, from two FNV-style lanes. Stored fingerprints are made from it, so it must not change. */
export function hashOf({ kind, text, isPart }: Token): number {
  let low = 0x811c9dc5 ^ kind.charCodeAt(0) ^ (isPart ? 0x100 : 0)
  let high = 0x9e3779b9
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ (low >>> 15) ^ text.charCodeAt(at), 0x85ebca6b)
    high = Math.imul(high ^ (high >>> 13) ^ low, 0xc2b2ae35)
  }
  return (high >>> 12) * 2 ** 32 + ((low ^ (low >>> 16)) >>> 0)
}

/** Every token that a query could be repeating, by its hash. The query may space one differently, or hold part of it. */
export function candidatesOf(query: string): Map<number, Token> {
  const candidates = new Map<number, Token>()
  const add = (token: Token) => candidates.set(hashOf(token), token)
  for (const code of codesOf(query)) if (!code.isPart) add({ ...code, isPart: true })
  const plain = normalize(query)
  for (const amount of amountsOf(plain)) add(amount)
  const forms = { identifier: alphanumeric(plain), number: joinDigits(plain) }
  for (const { 0: digits, index } of matchesOf(/(?<=[^\P{L}a-z])\d{2,30}/gu, forms.identifier)) {
    for (let end = index + 2; end <= index + digits.length; end++) {
      add({ kind: 'identifier', text: forms.identifier.slice(Math.max(0, index - 2), end), spelling: '' })
    }
  }
  for (const kind of ['identifier', 'number'] as const) {
    for (const [run] of matchesOf(kind === 'number' ? /\d+/g : /[a-z\d]+/g, forms[kind])) {
      for (let start = 0; start < run.length; start++) {
        for (let end = start + SHORTEST[kind]; end <= Math.min(run.length, start + LONGEST); end++) {
          add({ kind, text: run.slice(start, end), spelling: '' })
        }
      }
    }
  }
  // Korean may be written with no spaces, so a phrase may start or end at any syllable.
  const units = stemsOf(query).flatMap((stem) => (/^[가-힣]/.test(stem) ? [...stem] : stem))
  for (let first = 0; first < units.length; first++) {
    let text = ''
    for (let at = first; at < Math.min(units.length, first + LONGEST) && text.length < LONGEST_PHRASE; at++) {
      text += units[at]
      add({ kind: 'phrase', text, spelling: '' })
    }
  }
  return candidates
}
