import { onTestFinished } from 'vitest'
import { DoornoteError } from '../../src/core/error.ts'
import { createSearcher } from '../../src/retrieval/search/create-searcher.ts'
import { createHttpClient } from '../../src/runtime/http-client.ts'
import { createCache } from '../../src/runtime/store/cache.ts'
import { createMemoryStore } from '../../src/runtime/store/memory-store.ts'
import { sendJson, serve } from './serve.ts'

/** A caller that keeps what it was charged for in `uses`, and may make `searches` searches. */
export function countingCaller({ name = 'local', domains = [], searches = Infinity } = {}) {
  const uses = []
  const charge = async (use, work) => {
    if (uses.length >= searches) throw new DoornoteError('budget_exceeded', 'The searches for today are spent.')
    const value = await work()
    uses.push(use)
    return value
  }
  return { name, domains, uses, charge }
}

/** A searcher for the length of one test. It refuses an engine that would reach its default address. */
export function startSearcher(engines, settings = {}) {
  const astray = engines.find((engine) => !(engine.search || engine.command || engine.base_url?.includes('127.0.0.1')))
  if (astray) throw new Error(`${astray.type} needs a loopback base_url`)
  const http = createHttpClient({})
  const searcher = createSearcher({
    engines,
    http,
    cache: createCache(createMemoryStore()),
    ttlSeconds: 300,
    mode: 'failover',
    timeoutSeconds: 25,
    privacy: { mode: 'mask', patterns: {} },
    ...settings,
  })
  onTestFinished(() => searcher.close().then(() => http.close()))
  const caller = countingCaller()
  const search = (query, options = {}) => searcher.search(query, { caller, count: 5, ...options })
  const failure = (query, options = {}) =>
    search(query, options).then(
      () => Promise.reject(new Error('the search did not fail')),
      (error) => error,
    )
  return { search, failure, caller, health: searcher.health }
}

const toolReply = (result) => ({ jsonrpc: '2.0', id: 1, result })
const SHAPES = {
  searxng: (pages) => ({ results: pages.map(({ text, ...page }) => ({ ...page, content: text })) }),
  brave: (pages) => ({
    type: 'search',
    web: { results: pages.map(({ text, ...page }) => ({ ...page, description: text })) },
  }),
  serper: (pages) => ({ organic: pages.map(({ url, title, text }) => ({ link: url, title, snippet: text })) }),
  tavily: (pages) => SHAPES.searxng(pages),
  ollama: (pages) => SHAPES.searxng(pages),
  exa: (pages) => ({ results: pages.map(({ text, ...page }) => ({ ...page, highlights: [text] })) }),
  parallel: (pages) => ({ results: pages.map(({ text, ...page }) => ({ ...page, excerpts: [text] })) }),
  'parallel-keyless': (pages) => toolReply({ content: [], structuredContent: SHAPES.parallel(pages) }),
  'exa-keyless': (pages) => {
    const records = pages.map(({ url, title, text }) => `Title: ${title}\nURL: ${url}\nHighlights:\n${text}`)
    return toolReply({ content: [{ type: 'text', text: records.join('\n\n---\n\n') || 'No search results found.' }] })
  },
  'keenable-keyless': (pages) => ({ results: pages.map(({ text, ...page }) => ({ ...page, snippet: text })) }),
  'tavily-keyless': (pages) => SHAPES.searxng(pages),
}

export const HTTP_ENGINE_TYPES = Object.keys(SHAPES)

/** The reply in which an engine of this type lists these URLs. */
export const listing = (type, urls) => SHAPES[type](urls.map((url) => ({ url, title: 'Title', text: 'Text' })))

/** A stand-in for an engine, with the `settings` that reach it. `answer` is a list of URLs, or a handler for `serve`. */
export async function standIn(type, answer = ['https://a.test/'], settings = {}) {
  const server = await serve(
    Array.isArray(answer) ? (_, response) => sendJson(response, listing(type, answer)) : answer,
  )
  const key = type.endsWith('keyless') ? {} : { api_key: 'key-of-the-engine' }
  return Object.assign(server, { settings: { type, base_url: server.url, ...key, ...settings } })
}
