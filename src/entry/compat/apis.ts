import type { DoornoteError } from '../../core/error.ts'
import type { JsonObject } from '../../core/json.ts'
import { once } from '../../core/once.ts'
import type { Tools } from './tools.ts'

type Handler = (input: unknown, tools: Tools) => Promise<unknown>

/** Another service's API, which Doornote's tools answer. */
export interface CompatApi {
  /** Any other path under this is a part of the API that is not served. */
  prefix?: string
  /** Each path, with a function that loads its handler. */
  routes: Record<string, () => Promise<Handler>>
  errorBody(error: DoornoteError): JsonObject
  /** Its input is the URL's query or a form, by GET or POST. Any other takes JSON by POST. */
  takesForm?: boolean
  basicAuth?: boolean
  /** The field of the body that may hold the key. */
  keyField?: string
}

/** `paths` gives the name under which the module exports each handler. */
function lazy<Name extends string>(load: () => Promise<NoInfer<Record<Name, Handler>>>, paths: Record<string, Name>) {
  const module = once(load)
  return Object.fromEntries(Object.entries(paths).map(([path, name]) => [path, async () => (await module())[name]]))
}

export const COMPAT_APIS: CompatApi[] = [
  {
    routes: lazy(() => import('./open-webui.ts'), {
      '/compat/open-webui/search': 'search',
      '/compat/open-webui/load': 'load',
    }),
    errorBody: ({ message }) => ({ detail: message }),
  },
  {
    // SearXNG answers at its root too, and LangChain calls the address that it is given.
    routes: lazy(() => import('./searxng.ts'), { '/compat/searxng/search': 'search', '/compat/searxng': 'search' }),
    errorBody: ({ message }) => ({ error: message }),
    takesForm: true,
    basicAuth: true,
  },
  {
    prefix: '/compat/tavily',
    routes: lazy(() => import('./tavily.ts'), {
      '/compat/tavily/search': 'search',
      '/compat/tavily/extract': 'extract',
    }),
    errorBody: ({ message }) => ({ detail: { error: message } }),
    keyField: 'api_key',
  },
  {
    prefix: '/compat/firecrawl',
    routes: lazy(() => import('./firecrawl.ts'), {
      '/compat/firecrawl/v1/scrape': 'scrape',
      '/compat/firecrawl/v1/search': 'searchV1',
      '/compat/firecrawl/v2/scrape': 'scrape',
      '/compat/firecrawl/v2/search': 'searchV2',
      // The Python SDK drops the path of its base URL.
      '/v2/scrape': 'scrape',
      '/v2/search': 'searchV2',
    }),
    errorBody: ({ message, code }) => ({ success: false, error: message, code: code.toUpperCase() }),
  },
  {
    routes: lazy(() => import('./ollama.ts'), { '/api/web_search': 'webSearch', '/api/web_fetch': 'webFetch' }),
    errorBody: ({ message }) => ({ error: message }),
  },
]
