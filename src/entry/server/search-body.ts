import * as z from 'zod'
import { narrowedRule } from '../../core/domain-rule.ts'
import type { DomainRule } from '../../core/tool.ts'
import { CollectionNames } from '../../gateway/own-options.ts'
import { Country, DomainList, Language } from '../../models/formats/hosted-options.ts'
import { invalidField, parseRequest } from '../../models/formats/parse-request.ts'
import { MAX_RESULTS } from '../../tools/web-search.ts'

export const MAX_QUERIES = 5
const DEFAULT_COUNT = 10

const Query = z.string().trim().min(1)
const Count = z.int().min(1).max(MAX_RESULTS).nullish()
const Recency = z.enum(['day', 'week', 'month', 'year']).nullish()

export const SearchBody = z.looseObject({
  query: z.union([Query, z.array(Query).min(1).max(MAX_QUERIES)]).describe('Several queries are merged by rank'),
  max_results: Count.describe('10 by default'),
  count: Count.describe('The same as max_results'),
  search_tool_name: z.string().nullish().describe('Asks only the engine of this name'),
  search_domain_filter: z.array(z.string()).nullish().describe('Domains to keep, or with a leading "-" to drop'),
  include_domains: DomainList.nullish().describe('Domains to keep'),
  exclude_domains: DomainList.nullish().describe('Domains to drop'),
  country: Country.nullish(),
  language: Language.nullish(),
  recency: Recency,
  time_range: Recency.describe('The same as recency'),
  search_recency_filter: Recency.describe('The same as recency'),
  fresh: z.boolean().nullish().describe('Takes nothing older than 60 seconds'),
  max_age: z.int().nonnegative().nullish().describe('Takes nothing older, in seconds. 0 always asks the engine'),
  collections: CollectionNames.nullish().describe('Searches these private collections instead of the web'),
})

type SearchBody = z.output<typeof SearchBody>

/** The names that other search APIs give to what decides which results come back. */
const FILTER_NAME =
  /filter|domain|site|host|url|source|includ|exclu|allow|block|only|exact|match|restrict|date|time(?!out)|day|after|before|since|until|publish|recen|fresh|_age|lang|locale|country|region|location|market|topic|categor|type|engine|safe|goggle|result|count|limit|offset|page|^(?:num|top_?[kn]|[kn]|size|start|end|from|to|gl|hl|lr|cr|mkt|tbs|search_mode)$/i
/** These match, and only ask for more or less of each result. */
const NOT_FILTER = /^(?:max_tokens_per_page|chunks_per_source|include_(?:answer|raw_content|image\w+|favicon|usage))$/
const RECENCY_FIELDS = ['recency', 'time_range', 'search_recency_filter'] as const
const WEB_FILTERS = ['search_domain_filter', 'include_domains', 'exclude_domains', ...RECENCY_FIELDS]

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value != null && value !== '')

/** The body of `/v1/search`. Each filter in it is kept, or refused by name. */
export function readSearchBody(body: unknown) {
  const asked = parseRequest(SearchBody, body)
  refuseUnkeptFilters(asked)
  return {
    queries: [asked.query].flat(),
    count: agreedValue(asked, ['max_results', 'count']) ?? DEFAULT_COUNT,
    engine: asked.search_tool_name ?? undefined,
    domains: domainsOf(asked),
    location: asked.country ? { country: asked.country } : undefined,
    language: asked.language ?? undefined,
    recency: agreedValue(asked, RECENCY_FIELDS),
    fresh: asked.fresh ?? undefined,
    maxAgeSeconds: asked.max_age ?? undefined,
    collections: asked.collections ?? undefined,
  }
}

function refuseUnkeptFilters(asked: SearchBody) {
  for (const [field, value] of Object.entries(asked)) {
    if (!isSet(value) || NOT_FILTER.test(field)) continue
    if (!Object.hasOwn(SearchBody.shape, field) && FILTER_NAME.test(field)) {
      const fields = Object.keys(SearchBody.shape).join(', ')
      throw invalidField(field.slice(0, 100), `is not supported. The fields are ${fields}`)
    }
    if (asked.collections?.length && WEB_FILTERS.includes(field))
      throw invalidField(field, 'filters only the web, and cannot be used with collections')
  }
}

/** The value of a setting that has several names. */
function agreedValue<Field extends string>(asked: SearchBody, fields: readonly Field[]) {
  const [first, ...others] = fields.filter((field) => asked[field] != null)
  if (!first) return undefined
  const other = others.find((field) => asked[field] !== asked[first])
  if (other) throw invalidField(other, `differs from ${first}. Give only one of them`)
  return asked[first] ?? undefined
}

function domainsOf({ search_domain_filter, include_domains, exclude_domains }: SearchBody): DomainRule | undefined {
  const filter = search_domain_filter ?? []
  const hosts = filter.map((entry) => entry.replace(/^-/, ''))
  const entries = parseRequest(DomainList, hosts, 'search_domain_filter')
  const kept = entries.filter((_, index) => !filter[index]?.startsWith('-'))
  const dropped = entries.filter((_, index) => filter[index]?.startsWith('-'))
  const allowLists = [kept, include_domains ?? []].filter(isSet).map((allowed) => ({ allowed }))
  return narrowedRule([...allowLists, { blocked: [...dropped, ...(exclude_domains ?? [])] }])
}
