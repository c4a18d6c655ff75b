import { decodeHTML } from 'entities/decode'
import { isObject, type JsonObject } from '../../../core/json.ts'
import type { ClassifyError } from '../endpoint.ts'
import type { EngineOptions, SearchResult } from '../engine.ts'
import { badKey, EngineFailure, noCredit, unrecognised } from '../engine-failure.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { clipQuery } from '../query-syntax.ts'
import { readResults, textOf } from '../read-results.ts'

// Both lists are closed: any other value is a 422.
const COUNTRIES =
  'AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE CH TW TR GB US'.split(
    ' ',
  )
const LANGUAGES =
  'ar eu bn bg ca hr cs da nl en et fi fr gl de gu he hi hu is it kn ko lv lt ms ml mr nb pl pa ro ru sr sk sl es sv ta te th tr uk vi'.split(
    ' ',
  )
const MAX_BLOCKED_SITES = 50

/** Brave's web search or, where `base_url` names that endpoint, its LLM context. */
export const createAdapter: AdapterFactory = (endpoint, { api_key = '' }) => {
  const context = endpoint.url.pathname.endsWith('/llm/context')
  return {
    async search(query, options) {
      const { count, recency, country, signal } = options
      const fields = {
        q: clipQuery(query, 400, 50),
        count: Math.min(count, 20),
        freshness: recency && `p${recency[0]}`,
        country: country && (COUNTRIES.includes(country) ? country : 'ALL'),
        search_lang: searchLanguage(options),
        goggles: goggles(options),
        text_decorations: context ? undefined : false,
      }
      const headers = { 'x-subscription-token': api_key }
      const reply = await endpoint.json({ method: 'GET', fields, headers, classifyError, signal })
      return isObject(reply.grounding) ? contextResults(reply.grounding, reply.sources) : webResults(reply)
    },
  }
}

function searchLanguage({ language = '', country = '' }: EngineOptions): string | undefined {
  if (language === 'ja') return 'jp'
  if (language === 'no') return 'nb'
  if (language === 'zh') return ['TW', 'HK'].includes(country) ? 'zh-hant' : 'zh-hans'
  if (language === 'pt') return country === 'PT' ? 'pt-pt' : 'pt-br'
  return LANGUAGES.includes(language) ? language : undefined
}

function goggles({ domains }: EngineOptions): string | undefined {
  const allowed = domains?.allowed
  const rules = [
    ...(allowed ? ['$discard', ...allowed.map((host) => `$site=${host}`)] : []),
    ...(domains?.blocked ?? []).slice(0, MAX_BLOCKED_SITES).map((host) => `$discard,site=${host}`),
  ]
  return rules.join('\n') || undefined
}

const classifyError: ClassifyError = (status, { error }) => {
  const code = isObject(error) ? error.code : undefined
  if (code === 'SUBSCRIPTION_TOKEN_INVALID') return badKey(`${status} ${code}`)
  if (code === 'QUOTA_LIMITED' || code === 'USAGE_LIMIT_EXCEEDED') return noCredit(`${status} ${code}`)
  if (code === 'OPTION_NOT_IN_PLAN')
    return new EngineFailure(`does not offer this in the key's plan (${status} ${code})`)
  return undefined
}

const plain = (html: unknown) => decodeHTML(textOf(html).replace(/<\/?(?:strong|b|em|i|span|mark)>/g, ''))

function webResults(reply: JsonObject): SearchResult[] {
  const sections = [reply.web, reply.news].filter(isObject)
  // With no hits the sections are absent, so only the envelope tells that from a disguised failure.
  if (sections.length === 0 && reply.type !== 'search' && !isObject(reply.query)) throw unrecognised()
  return sections.flatMap(({ results }) =>
    readResults(results, (row) => ({
      title: plain(row.title),
      url: row.url,
      snippet: plain([row.description, row.extra_snippets].flat()),
      date: row.page_age,
    })),
  )
}

function contextResults(grounding: JsonObject, sources: unknown): SearchResult[] {
  return readResults(grounding.generic ?? [], ({ title, url, snippets }) => {
    const source = isObject(sources) ? sources[textOf(url)] : undefined
    const spellings = isObject(source) && Array.isArray(source.age) ? source.age : []
    return { title, url, snippet: snippets, date: spellings.find((date) => /^\d{4}-\d\d-\d\d$/.test(date)) }
  })
}
