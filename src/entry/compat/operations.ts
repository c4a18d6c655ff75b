import * as z from 'zod'
import type { Operation } from '../server/openapi/operations.ts'
import * as firecrawl from './firecrawl.ts'
import * as ollama from './ollama.ts'
import * as openWebUi from './open-webui.ts'
import * as searxng from './searxng.ts'
import * as tavily from './tavily.ts'

const text = z.string()
const listOf = (shape: z.ZodRawShape) => z.array(z.looseObject(shape))
const results = z.looseObject({ results: listOf({ url: text, title: text, content: text }) })
const plain = { errors: z.object({ error: text }) }
const detail = { errors: z.object({ detail: text }) }
const nested = { errors: z.object({ detail: z.object({ error: text }) }) }
const failure = { errors: z.object({ success: z.literal(false), error: text, code: text }) }
const success = (data: z.ZodType) => z.object({ success: z.literal(true), data })

const searxngGet = { summary: "SearXNG's JSON search", query: searxng.SearchParameters, reply: results, ...plain }
const searxngPost = { ...searxngGet, summary: "SearXNG's JSON search, with its parameters in a form" }
const scrape = {
  summary: "Firecrawl's scrape",
  body: firecrawl.ScrapeBody,
  reply: success(z.looseObject({ markdown: text.optional(), metadata: z.looseObject({ sourceURL: text }) })),
  ...failure,
}
const found = listOf({ url: text, title: text, description: text })
const searchV1 = { summary: "Firecrawl's search", body: firecrawl.SearchBody, reply: success(found), ...failure }
const searchV2 = { ...searchV1, reply: success(z.object({ web: found })) }

export const COMPAT_OPERATIONS: Record<string, Operation> = {
  'POST /compat/open-webui/search': {
    summary: "Open WebUI's external search",
    body: openWebUi.SearchBody,
    reply: listOf({ link: text, title: text, snippet: text }),
    ...detail,
  },
  'POST /compat/open-webui/load': {
    summary: "Open WebUI's external loader",
    body: openWebUi.LoadBody,
    reply: listOf({ page_content: text, metadata: z.looseObject({ source: text, title: text }) }),
    ...detail,
  },
  'GET /compat/searxng/search': searxngGet,
  'POST /compat/searxng/search': searxngPost,
  'GET /compat/searxng': searxngGet,
  'POST /compat/searxng': searxngPost,
  'POST /compat/tavily/search': { summary: "Tavily's search", body: tavily.SearchBody, reply: results, ...nested },
  'POST /compat/tavily/extract': {
    summary: "Tavily's extract",
    body: tavily.ExtractBody,
    reply: z.looseObject({
      results: listOf({ url: text, raw_content: text }),
      failed_results: listOf({ url: text, error: text }),
    }),
    ...nested,
  },
  'POST /compat/firecrawl/v1/scrape': scrape,
  'POST /compat/firecrawl/v1/search': searchV1,
  'POST /compat/firecrawl/v2/scrape': scrape,
  'POST /compat/firecrawl/v2/search': searchV2,
  'POST /v2/scrape': scrape,
  'POST /v2/search': searchV2,
  'POST /api/web_search': { summary: "Ollama's web search", body: ollama.SearchBody, reply: results, ...plain },
  'POST /api/web_fetch': {
    summary: "Ollama's web fetch",
    body: ollama.FetchBody,
    reply: z.object({ title: text, url: text, content: text, links: z.array(text) }),
    ...plain,
  },
}
