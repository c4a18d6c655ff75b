import * as z from 'zod'
import { objectIn } from '../../core/json.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { fields, Ignored, Locale, only, Query } from './fields.ts'
import type { Tools } from './tools.ts'

const RESULTS = 10
const ENGINE = 'doornote'
const WEB_ENGINE = /^(doornote|google|bing|duckduckgo|brave|startpage|qwant|yahoo|mojeek|naver|yandex|baidu)$/i

const listWith = (name: RegExp, message: string) =>
  z
    .string()
    .refine((list) => list.split(',').some((each) => name.test(each.trim())), message)
    .optional()

export const SearchParameters = fields({
  q: Query,
  format: only('json', 'no other format is served'),
  pageno: only('1', 'there are no further pages'),
  categories: listWith(/^(general|web)$/, 'must include general: Doornote searches only the general web'),
  engines: listWith(WEB_ENGINE, "must include a general web engine: the gateway's own engines answer in its place"),
  language: z
    .union(
      [z.enum(['all', 'auto']).transform(() => undefined), Locale],
      'must be all, or one language such as ko or ko-KR',
    )
    .optional(),
  time_range: z.enum(['day', 'week', 'month', 'year']).optional(),
  // Open WebUI and LibreChat send 1 by default.
  safesearch: z.enum(['0', '1'], "must be 0 or 1: set a strict filter in the engine's params").optional(),
  theme: Ignored,
  image_proxy: Ignored,
  timeout_limit: Ignored,
})

export async function search(parameters: unknown, tools: Tools) {
  const given = Object.entries(objectIn(parameters)).filter(([, value]) => value !== '' && value !== null)
  const asText = given.map(([name, value]) => [name, typeof value === 'number' ? String(value) : value])
  const { q, language, time_range } = parseRequest(SearchParameters, Object.fromEntries(asText))
  const results = await tools.search(q, { count: RESULTS, recency: time_range, ...language })
  return {
    query: q,
    number_of_results: results.length,
    results: results.map(({ date, ...result }, index) => ({
      ...result,
      publishedDate: date ?? null,
      engine: ENGINE,
      engines: [ENGINE],
      positions: [index + 1],
      category: 'general',
    })),
    answers: [],
    corrections: [],
    infoboxes: [],
    suggestions: [],
    unresponsive_engines: [],
  }
}
