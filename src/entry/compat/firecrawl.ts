import * as z from 'zod'
import { DoornoteError } from '../../core/error.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { LoadedPage, LoadOptions } from '../../tools/load-pages.ts'
import { linksIn } from '../../tools/readable-text.ts'
import { CountryName, count, Domains, domainRule, fields, Ignored, Locale, only, Query, Url } from './fields.ts'
import type { Tools } from './tools.ts'

const RECENCY = { 'qdr:d': 'day', 'qdr:w': 'week', 'qdr:m': 'month', 'qdr:y': 'year' } as const
const MAX_TIMEOUT_MS = 3_600_000

/** Version 2 may give each name as `{ type }`. */
const names = (name: z.ZodType<string, string>) =>
  z.array(z.union([z.string(), fields({ type: z.string() }).transform(({ type }) => type)]).pipe(name))

/** LibreChat asks for `rawHtml` beside Markdown by default, and reads only the Markdown. */
const Formats = names(z.enum(['markdown', 'links', 'html', 'rawHtml'], 'must be markdown or links')).refine(
  (formats) => formats.includes('markdown') || !formats.some(isHtml),
  'must include markdown: Doornote gives no HTML',
)
const isHtml = (format: string) => /html/i.test(format)

const common = {
  timeout: z.number().positive().nullish().describe('In milliseconds'),
  origin: Ignored,
  integration: Ignored,
}

const scrapeOptions = {
  ...common,
  formats: Formats.nullish(),
  maxAge: z.number().nonnegative().nullish().describe('The oldest copy that the cache may give, in milliseconds'),
  storeInCache: z.boolean().nullish(),
  onlyMainContent: only(true, "Doornote gives a page's main content"),
  parsePDF: only(true, 'files are always read'),
  parsers: z.array(z.unknown()).min(1, 'must not be empty: files are always read').nullish(),
  waitFor: Ignored,
  fastMode: Ignored,
  proxy: Ignored,
  blockAds: Ignored,
  removeBase64Images: Ignored,
  // It only permits. A bad certificate still fails the page, and the error says so.
  skipTlsVerification: Ignored,
}
const ScrapeOptions = fields(scrapeOptions)
type ScrapeOptions = z.output<typeof ScrapeOptions>

export const ScrapeBody = fields({ url: Url, ...scrapeOptions })

export const SearchBody = fields({
  ...common,
  query: Query,
  limit: count(5),
  tbs: z.enum(['qdr:d', 'qdr:w', 'qdr:m', 'qdr:y', '']).nullish(),
  lang: Locale,
  country: CountryName,
  location: CountryName,
  includeDomains: Domains,
  excludeDomains: Domains,
  sources: names(z.literal('web', 'must be web: Doornote searches only the general web')).nullish(),
  scrapeOptions: ScrapeOptions.nullish(),
  ignoreInvalidURLs: Ignored,
  highlights: Ignored,
})

function within<T>(timeout: number | null | undefined, { signal }: Tools, work: (signal: AbortSignal) => Promise<T>) {
  if (!timeout) return work(signal)
  const timeoutError = () =>
    new DoornoteError('timeout', `This took longer than timeout (${timeout} ms).`, { status: 408 })
  return withDeadline({ ms: Math.min(timeout, MAX_TIMEOUT_MS), signal, timeoutError }, work)
}

const loadOptions = ({ maxAge, storeInCache }: ScrapeOptions): LoadOptions => ({
  maxAgeSeconds: typeof maxAge === 'number' ? maxAge / 1000 : undefined,
  store: storeInCache ?? undefined,
})

function documentOf(sourceURL: string, page: LoadedPage, options: ScrapeOptions) {
  const formats = options.formats?.length ? options.formats : ['markdown']
  const { url, title, language, date, content, notice } = page
  const leftOut = formats.filter(isHtml).map((format) => `Doornote does not give the format ${format}.`)
  return {
    markdown: formats.includes('markdown') ? content : undefined,
    links: formats.includes('links') ? linksIn(content) : undefined,
    warning: [notice, ...leftOut].filter(Boolean).join(' ') || undefined,
    metadata: { title, language, publishedTime: date, sourceURL, url, statusCode: 200 },
  }
}

export async function scrape(body: unknown, tools: Tools) {
  const { url, ...options } = parseRequest(ScrapeBody, body)
  const page = await within(options.timeout, tools, (signal) =>
    tools.loadPage(url, { ...loadOptions(options), signal }),
  )
  return { success: true, data: documentOf(url, page, options) }
}

function search(body: unknown, tools: Tools) {
  const { query, limit, tbs, scrapeOptions: options, ...asked } = parseRequest(SearchBody, body)
  const domains = domainRule(asked.includeDomains, asked.excludeDomains)
  const location = asked.location ?? asked.country
  const request = {
    count: limit,
    recency: tbs ? RECENCY[tbs] : undefined,
    domains,
    ...asked.lang,
    ...(location && { location }),
  }
  return within(asked.timeout, tools, async (signal) => {
    const found = await tools.search(query, { ...request, store: options?.storeInCache ?? undefined, signal })
    const results = found.map(({ url, title, content }, index) => ({
      url,
      title,
      description: content,
      position: index + 1,
    }))
    // Version 1's SDK sends an empty list of formats for "no pages".
    if (!options || options.formats?.length === 0) return results
    const urls = results.map(({ url }) => url)
    const outcomes = await tools.loadPages(urls, { ...loadOptions(options), domains, fromSearch: true, signal })
    return outcomes.map(({ url, page, error }, index) => ({
      ...results[index],
      ...(page
        ? documentOf(url, page, options)
        : { metadata: { sourceURL: url, statusCode: error.status, error: error.message } }),
    }))
  })
}

export const searchV1 = async (body: unknown, tools: Tools) => ({ success: true, data: await search(body, tools) })
export const searchV2 = async (body: unknown, tools: Tools) => ({
  success: true,
  data: { web: await search(body, tools) },
})
