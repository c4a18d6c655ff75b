import { fold } from './fold.ts'
import { matchesOf } from './match.ts'

export type PrivateLeak = 'identifier' | 'number' | 'phrase'

export interface KnownTexts {
  /** What the model read in collections and on `allow_hosts` hosts. */
  privateTexts: readonly string[]
  /** What the user typed, and what the model read in public sources. */
  publicTexts: readonly string[]
}

const SHORTEST_IDENTIFIER = 4
const SHORTEST_LONG_NUMBER = 5
const RUNNING_WORDS = 4

const TOKEN = /[a-z\d]+(?:[-_.@/:][a-z\d]+)*/gi
const IDENTIFIER_SIGN = /[a-z][-./:]?\d|\d[-./:]?[a-z]|[_@]|[a-z]{2}\.[a-z]{2}/i
const CAMEL_CASE = /^[a-z]{2,}[A-Z][a-z]|[a-z][A-Z][a-z]+[A-Z]/
/** "3rd", "1990s", "500mb" and "30-day" are words. */
const QUANTITY = /^[\d.:]+(?:[a-z]{1,3}|(?:-[a-z]+)+)$/i
const NUMBER = /\d+(?:[-,.]\d+)*/g
const DATE = /^(?:19|20)\d\d[-.](?:\d\d?(?:[-.]\d\d?)?|(?:19|20)\d\d)$/

// Chinese and Japanese have no spaces: each character is taken as half a word.
const WORD =
  /[가-힣]+|([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]+|\p{L}+/gu
const ENDING =
  '(?:에서|에게|한테|으로|부터|까지|보다|처럼|이나|이랑|이며|이고|이다|입니다|합니다|됩니다|한다|된다|했다|하는|되는|하고|하여|[은는이가을를의에와과도만로랑들할될한된])'
const ENDINGS = new RegExp(`(?<=[가-힣])${ENDING}{1,4}$`)
/** A particle on a Latin word or a number, and the English possessive. */
const LOOSE_ENDINGS = new RegExp(`(?<=[a-z\\d)"'’”])${ENDING}{1,4}(?![가-힣])|['’]s\\b`, 'g')

const alphanumeric = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '')

function identifiersOf(text: string): string[] {
  return matchesOf(TOKEN, text)
    .flatMap(([token]) => (/[/:@]/.test(token) ? [token, ...token.split(/[/:@]/)] : [token]))
    .filter((token) => (IDENTIFIER_SIGN.test(token) || CAMEL_CASE.test(token)) && !QUANTITY.test(token))
    .map(alphanumeric)
    .filter((identifier) => identifier.length >= SHORTEST_IDENTIFIER)
}

function numbersOf(text: string): string[] {
  return matchesOf(NUMBER, text)
    .filter(([number]) => !DATE.test(number))
    .map(([number]) => alphanumeric(number))
    .filter((digits) => digits.length >= SHORTEST_LONG_NUMBER)
}

interface Word {
  stem: string
  weight: number
}

function wordsOf(text: string): Word[] {
  return matchesOf(WORD, text.toLowerCase().replace(LOOSE_ENDINGS, '')).map(([word, ideograph]) => ({
    stem: word.replace(ENDINGS, ''),
    weight: ideograph ? 0.5 : 1,
  }))
}

function phrasesOf(words: Word[]): string[] {
  return words.flatMap((_, first) => {
    let phrase = ''
    let count = 0
    for (const { stem, weight } of words.slice(first, first + 2 * RUNNING_WORDS)) {
      phrase += stem
      count += weight
      if (count >= RUNNING_WORDS) return [phrase]
    }
    return []
  })
}

/** A text's identifiers, numbers or phrases, and its `body`, normalized so that such pieces can be searched in it. */
type Extracted = { pieces: string[]; body: string }

const EXTRACTORS: [PrivateLeak, (text: string) => Extracted][] = [
  ['identifier', (text) => ({ pieces: identifiersOf(text), body: alphanumeric(text) })],
  ['number', (text) => ({ pieces: numbersOf(text), body: text.replace(/(?<=\d)[-,. ](?=\d)/g, '') })],
  [
    'phrase',
    (text) => {
      const words = wordsOf(text)
      return { pieces: phrasesOf(words), body: words.map(({ stem }) => stem).join('') }
    },
  ],
]

/**
 * Says whether a web query repeats an identifier, a long number or four running words found only in private text.
 * Case, spacing, punctuation, Korean particles and Unicode form make no difference. A paraphrase is not caught.
 */
export function findPrivateLeak(query: string, { privateTexts, publicTexts }: KnownTexts): PrivateLeak | undefined {
  if (privateTexts.length === 0) return undefined
  const normalizedPrivate = privateTexts.map(normalize)
  for (const [kind, extract] of EXTRACTORS) {
    const asked = extract(normalize(query))
    let repeated = [...new Set(normalizedPrivate.flatMap((text) => sharedPieces(kind, asked, extract(text))))]
    for (const text of publicTexts) {
      if (repeated.length === 0) break
      const { body } = extract(normalize(text))
      repeated = repeated.filter((piece) => !body.includes(piece))
    }
    if (repeated.length > 0) return kind
  }
  return undefined
}

const normalize = (text: string) => fold(text).text.normalize('NFC')

/** Compares in both directions, because the query may space a piece differently or repeat only part of it. */
function sharedPieces(kind: PrivateLeak, query: Extracted, text: Extracted): string[] {
  const searchable = kind === 'phrase' ? text.body : text.pieces.join(' ')
  const inQuery = text.pieces.filter((piece) => query.body.includes(piece))
  return [...inQuery, ...query.pieces.filter((piece) => searchable.includes(piece))]
}
