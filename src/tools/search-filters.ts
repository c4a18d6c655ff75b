import { domainToUnicode } from 'node:url'
import { domainEntryError } from '../core/domain-rule.ts'
import { DoornoteError } from '../core/error.ts'
import type { JsonObject } from '../core/json.ts'
import { once } from '../core/once.ts'
import type { Recency } from '../retrieval/search/engine.ts'
import { MAX_SITE_OPERATORS, RECENCY_DAYS } from '../retrieval/search/query-syntax.ts'
import { textArgument } from './tool-input.ts'

const RECENCIES = Object.keys(RECENCY_DAYS) as Recency[]

export const FILTER_PROPERTIES = {
  recency: { type: 'string', enum: RECENCIES, description: 'Only pages this recent' },
  language: { type: 'string', description: 'Of the pages, such as "en" or "ko"' },
  domains: { type: 'array', items: { type: 'string' }, description: 'Only these sites, such as "who.int"' },
}

/** What models write for a filter that they mean to omit. */
const NO_FILTER = /^(?:any(?: ?time)?|all(?:[ _]?time)?|auto|none|null|undefined|default|n\/a|false|0|\*|전체)$/i
const PERIODS: [RegExp, number][] = [
  [/hour|\dh\b|시간/, 1 / 24],
  [/yesterday|어제/, 2],
  [/day|daily|(?:\b|\d)p?d\b|^\d{1,3}$|오늘|하루|\d ?일/, RECENCY_DAYS.day],
  [/week|(?:\b|\d)p?w\b|주/, RECENCY_DAYS.week],
  [/month|(?:\b|\d)p?m\b|달|개월/, RECENCY_DAYS.month],
  [/year|(?:\b|\d)p?y\b|년|올해/, RECENCY_DAYS.year],
]

/** The shortest recency that covers a number of days. */
export const recencyOf = (days: number) => RECENCIES.find((recency) => days <= RECENCY_DAYS[recency])

/** The two-letter code of each language, by that code and by its names in English, in Korean and in itself. */
const languageCodes = once(() => {
  const namesIn = (locale: string) => new Intl.DisplayNames(locale, { type: 'language', fallback: 'none' })
  const [english, korean] = [namesIn('en'), namesIn('ko')]
  const letters = [...'abcdefghijklmnopqrstuvwxyz']
  const codes = letters
    .flatMap((first) => letters.map((second) => first + second))
    .filter((code) => english.of(code) && new Intl.Locale(code).language === code)
  const named = codes.flatMap((code) =>
    [code, english.of(code), korean.of(code), namesIn(code).of(code)].map(
      (name = code) => [name.toLowerCase(), code] as const,
    ),
  )
  return new Map([...named, ['kr', 'ko'], ['jp', 'ja'], ['cn', 'zh']])
})

/** Only a known code goes on, so that the argument can carry no text of the model's own. */
function languageOf(text: string): string | undefined {
  const [, code, region] = /^([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?$/.exec(text) ?? []
  const language = languageCodes().get(text) ?? (code && languageCodes().get(new Intl.Locale(code).language))
  return language && region ? `${language}-${region}` : language
}

function daysIn(text: string): number | undefined {
  const [, days] = PERIODS.find(([period]) => period.test(text)) ?? []
  return days && days * Number(/\d+/.exec(text)?.[0] ?? 1)
}

/** Host names, from a list or a text of names, URLs or `site:` operators. */
function sitesIn(given: unknown): string[] {
  const entries = [given].flat().flatMap((each) => (typeof each === 'string' ? each.split(/[\s,;|[\]"']+/) : []))
  const hosts = entries
    .filter((entry) => entry && entry !== 'OR' && !NO_FILTER.test(entry))
    .map((entry) => entry.replace(/^(?:site:)?(?:https?:\/\/)?(?:\*?\.|www\.(?=[^/]*\.))?|[/?#].*/gi, ''))
  const fault = hosts.some((host) => host.startsWith('-') || domainEntryError(host))
  if (fault || hosts.length > MAX_SITE_OPERATORS) {
    const message = `"domains" must be at most ${MAX_SITE_OPERATORS} host names, such as "who.int". Nothing was searched.`
    throw new DoornoteError('invalid_tool_input', message, { param: 'domains' })
  }
  // In Unicode, so that the guard and masking read what an `xn--` name spells.
  return [...new Set(hosts.map(domainToUnicode))]
}

/**
 * The filters of a `web_search` call. They only narrow: `declared` is the caller's recency. One that cannot be read is
 * named in `ignored`, since a wider search serves a small model better than a failed one.
 */
export function readFilters(input: JsonObject, declared: Recency | undefined) {
  const ignored: string[] = []
  function read<T>(name: string, parse: (text: string) => T | undefined): T | undefined {
    const text = textArgument(input, name)?.toLowerCase()
    if (!text || NO_FILTER.test(text)) return undefined
    const value = parse(text)
    if (value === undefined) ignored.push(name)
    return value
  }
  const days = Math.min(read('recency', daysIn) ?? Infinity, declared ? RECENCY_DAYS[declared] : Infinity)
  return { recency: recencyOf(days), language: read('language', languageOf), sites: sitesIn(input.domains), ignored }
}
