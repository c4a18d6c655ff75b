import { DoornoteError } from '../../core/error.ts'
import { maskPersonalData } from '../../privacy/mask-personal-data.ts'
import { operatorPattern } from '../../privacy/operator-pattern.ts'
import { oneLine } from './clean-results.ts'
import type { SearchOptions } from './searcher.ts'

export const MAX_QUERY_CHARACTERS = 2000

export interface Privacy {
  mode: 'mask' | 'refuse' | 'off'
  patterns: Record<string, string>
}

export function queryPreparer({ mode, patterns: sources }: Privacy) {
  const patterns = Object.fromEntries(Object.entries(sources).map(([kind, source]) => [kind, operatorPattern(source)]))
  return (asked: string): { query: string; masked: string[] } => {
    if (asked.length > MAX_QUERY_CHARACTERS) {
      const message = `The query has ${asked.length} characters, and the limit is ${MAX_QUERY_CHARACTERS}. Use a few keywords.`
      throw new DoornoteError('query_too_long', message, { param: 'query' })
    }
    // Cleaned first: taking out an invisible character afterwards could join the halves of a number that masking missed.
    const query = oneLine(asked).normalize('NFC')
    if (!query) throw new DoornoteError('invalid_request', 'The query is empty.', { param: 'query' })
    if (mode === 'off') return { query, masked: [] }
    const { text, found } = maskPersonalData(query, { patterns })
    const masked = [...new Set(found.map(({ kind }) => kind))]
    if (mode === 'refuse' && masked.length > 0) {
      const message = `The query holds personal data (${masked.join(', ')}) and was not sent. Search again without it.`
      throw new DoornoteError('query_refused', message, { param: 'query' })
    }
    return { query: text, masked }
  }
}

const SCRIPTS = [
  { letters: /[가-힣ㄱ-ㅣ]/, language: 'ko', country: 'KR' },
  { letters: /[ぁ-ゖァ-ヺ]/, language: 'ja', country: 'JP' },
]

/** Whether most of the query's words are in a script. Half are enough, if that is more than one word. */
function isWrittenIn(letters: RegExp, query: string): boolean {
  if (!letters.test(query)) return false
  // Numbers, operators and masks are in no language, and Chinese characters are in both of these.
  const words = query.split(' ').filter((word) => /^(?!\[|-?\w+:).*?(?!\p{sc=Han})\p{L}/u.test(word))
  const own = words.filter((word) => letters.test(word)).length
  return own * 2 > words.length || (own > 1 && own * 2 === words.length)
}

/** The language and country that were asked for, else those that the query's script suggests. */
export function localeOf(query: string, options: SearchOptions): { language?: string; country?: string } {
  const tag = options.language
    ? /^([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2})|[-_]\d{3})?$/i.exec(options.language)
    : undefined
  if (tag === null) {
    throw new DoornoteError('invalid_request', 'The language must be a code such as "ko" or "en-US".', {
      param: 'language',
    })
  }
  const country = options.location?.country || tag?.[2]
  if (country && !/^[a-z]{2}$/i.test(country)) {
    throw new DoornoteError('invalid_request', 'The country must be a two-letter code such as "KR".', {
      param: 'country',
    })
  }
  const language = tag?.[1]?.toLowerCase()
  const script = SCRIPTS.find((script) =>
    language ? script.language === language : isWrittenIn(script.letters, query),
  )
  return { language: language ?? script?.language, country: country?.toUpperCase() ?? script?.country }
}

const TIME_SENSITIVE =
  /\b(?:now|today|tonight|tomorrow|yesterday|current(?:ly)?|latest|live|breaking|news|headlines?|weather|forecast|temperature|scores?|prices?|stocks?|exchange rates?|traffic|outages?|status|down|real-?time|this (?:morning|afternoon|evening|week))\b|지금|오늘|내일|어제|현재|방금|최신|실시간|속보|뉴스|날씨|기온|미세먼지|예보|환율|주가|시세|가격|코스피|코스닥|교통|장애|지진|경기 ?결과|스코어|이번 ?주/i

/** Whether the answer may change within minutes. A false positive costs only a cache hit. */
export const isTimeSensitive = (query: string) => TIME_SENSITIVE.test(query)
