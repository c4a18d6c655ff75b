import type { JsonObject } from '../../core/json.ts'
import type { DomainRule } from '../../core/tool.ts'
import type { Endpoint } from './endpoint.ts'
import type { SearchEngine } from './engine.ts'
import { MAX_SITE_OPERATORS } from './query-syntax.ts'

/** One entry of `engines` in the config. */
export interface EngineSettings {
  type: string
  name?: string | undefined
  base_url?: string | undefined
  api_key?: string | undefined
  headers?: Record<string, string> | undefined
  params?: JsonObject | undefined
  price?: number | undefined
  requests_per_second?: number | undefined
  timeout?: number | undefined
  on_request_only?: boolean | undefined
  command?: string | undefined
  args?: string[] | undefined
  env?: Record<string, string> | undefined
  tool?: string | undefined
}

/** What a file of `engines/` makes: the requests and replies of one service, and nothing else. */
export interface EngineAdapter extends Pick<SearchEngine, 'search'> {
  close?(): Promise<void>
}

export type AdapterFactory = (endpoint: Endpoint, settings: EngineSettings) => EngineAdapter

export interface EngineType {
  load(): Promise<{ createAdapter: AdapterFactory }>
  /** The default `base_url`. Without one, the settings must give it. */
  origin?: string
  /** Appended to `base_url`, except for the part that it already ends with. */
  path?: string
  /** The prefixes of its `*_API_KEY` and `*_API_BASE` variables. With an `origin` too, it needs a key. */
  variables?: string[]
  /** The list price of one search, in US dollars. */
  price?: number
  /** The only `params` that the service reads, where that list is closed. */
  params?: string[]
  /** The longest list of allowed domains that its filter takes. With 0 it has no filter, and is only asked in words. */
  maxSites?: number
  keyless?: true
  /** Its terms forbid sharing one caller's results with another. */
  perCaller?: true
}

const words = (list: string) => list.split(' ')
const SEARXNG_PARAMS = words(
  'categories engines language pageno time_range safesearch timeout_limit enabled_plugins disabled_plugins enabled_engines disabled_engines tokens preferences',
)
const PARALLEL_PARAMS = words('mode objective max_chars_total advanced_settings client_model session_id')
const KEENABLE_PARAMS = words(
  'max_results snippet_max_length site exclude_domains published_after published_before mode',
)
const FREE = { keyless: true, perCaller: true } as const

// biome-ignore format: one line an engine
const TYPES = new Map<string, EngineType>(Object.entries({
  searxng: { load: () => import('./engines/searxng.ts'), path: '/search', maxSites: MAX_SITE_OPERATORS, variables: ['SEARXNG'], params: SEARXNG_PARAMS },
  brave: { load: () => import('./engines/brave.ts'), origin: 'https://api.search.brave.com', path: '/res/v1/web/search', maxSites: 50, variables: ['BRAVE', 'BRAVE_SEARCH'], price: 0.005 },
  serper: { load: () => import('./engines/serper.ts'), origin: 'https://google.serper.dev', path: '/search', maxSites: MAX_SITE_OPERATORS, variables: ['SERPER'], price: 0.001 },
  tavily: { load: () => import('./engines/tavily.ts'), origin: 'https://api.tavily.com', path: '/search', maxSites: 300, variables: ['TAVILY'], price: 0.008 },
  exa: { load: () => import('./engines/exa.ts'), origin: 'https://api.exa.ai', path: '/search', maxSites: 300, variables: ['EXA'], price: 0.007 },
  parallel: { load: () => import('./engines/parallel.ts'), origin: 'https://api.parallel.ai', path: '/v1/search', maxSites: 200, variables: ['PARALLEL', 'PARALLEL_AI'], price: 0.001, params: PARALLEL_PARAMS, perCaller: true },
  // OLLAMA_API_KEY and OLLAMA_API_BASE belong to the models: setting them must not send queries anywhere.
  ollama: { load: () => import('./engines/ollama.ts'), origin: 'https://ollama.com', path: '/api/web_search', maxSites: 0, variables: ['OLLAMA_SEARCH'] },
  mcp: { load: () => import('./engines/mcp.ts') },
  'parallel-keyless': { load: () => import('./engines/parallel-keyless.ts'), origin: 'https://search.parallel.ai', path: '/mcp', maxSites: 0, params: [], ...FREE },
  'exa-keyless': { load: () => import('./engines/exa-keyless.ts'), origin: 'https://mcp.exa.ai', path: '/mcp', maxSites: 0, params: [], ...FREE },
  'keenable-keyless': { load: () => import('./engines/keenable-keyless.ts'), origin: 'https://api.keenable.ai', path: '/v1/search/public', maxSites: 1, params: KEENABLE_PARAMS, ...FREE },
  'tavily-keyless': { load: () => import('./engines/tavily.ts'), origin: 'https://api.tavily.com', path: '/search', maxSites: 300, ...FREE },
}))

const KEYLESS_TYPE = 'keyless'
const DISCONTINUED_API = /^(google|bing)([_-].*)?$/i
const QUERY_PARAMS = ['q', 'query', 'search_queries']

export const KEYLESS_NOTICE =
  'Search queries and your IP address go to the keyless services of Parallel, Exa, Keenable or Tavily; set DOORNOTE_KEYLESS=off to turn them off.'

export const ENGINE_TYPES = [...TYPES.keys()]

export const engineType = (type: string): EngineType | undefined => TYPES.get(type)

/** Whether the service itself can filter its results by this rule. */
export function filtersBy(
  { maxSites = Infinity }: Pick<EngineType, 'maxSites'>,
  rule: DomainRule | undefined,
): boolean {
  return maxSites > 0 && (rule?.allowed?.length ?? 0) <= maxSites
}

/** The engines of one config entry. Only `keyless` has more than one. */
export function expandChain(settings: EngineSettings): EngineSettings[] {
  if (settings.type !== KEYLESS_TYPE) return [settings]
  return [...TYPES].filter(([, { keyless }]) => keyless).map(([type]) => ({ ...settings, type, name: type }))
}

/** Why the settings cannot make an engine, or undefined when they can. */
export function validateEngine(settings: EngineSettings): string | undefined {
  const { type: name } = settings
  if (DISCONTINUED_API.test(name)) {
    return `The engine type "${name}" cannot work: Google's JSON search API and Bing's have closed. Use "serper" for Google's results, or "searxng" (Serper or SearXNG).`
  }
  const type = name === KEYLESS_TYPE ? { ...FREE, origin: KEYLESS_TYPE, params: [] } : TYPES.get(name)
  if (!type) return `"${name}" is not an engine type. The types are ${[...ENGINE_TYPES, KEYLESS_TYPE].join(', ')}.`
  return (name === 'mcp' ? mcpFault(settings) : httpFault(settings, type)) ?? paramFault(settings, type.params)
}

function mcpFault({ base_url, command }: EngineSettings): string | undefined {
  return !base_url === !command ? 'The mcp engine needs either base_url or command.' : urlFault('mcp', base_url)
}

function httpFault(settings: EngineSettings, { origin, variables, keyless }: Omit<EngineType, 'load'>) {
  const { type, base_url, api_key } = settings
  const misplaced = (['command', 'args', 'env', 'tool'] as const).find((field) => settings[field] !== undefined)
  if (misplaced) return `The ${type} engine takes no ${misplaced}; only the mcp engine does.`
  if (!origin && !base_url) return `The ${type} engine needs base_url, the address of its server.`
  if (keyless && api_key) return `The ${type} engine takes no api_key. With a key, use parallel, exa or tavily.`
  if (origin && variables && !api_key) return `The ${type} engine needs api_key, such as \${${variables[0]}_API_KEY}.`
  if (/[^ -~]/.test(api_key ?? '')) return `The api_key of the ${type} engine holds a character that cannot be sent.`
  return urlFault(type, base_url)
}

function urlFault(type: string, url: string | undefined): string | undefined {
  if (url === undefined || (/^https?:\/\//i.test(url) && URL.canParse(url))) return undefined
  return `The address of the ${type} engine must be a URL that starts with http:// or https://.`
}

function paramFault({ type, params = {} }: EngineSettings, known: string[] | undefined): string | undefined {
  const name = Object.keys(params).find((name) => QUERY_PARAMS.includes(name) || (known && !known.includes(name)))
  if (name === undefined) return undefined
  const hint = known ? ` It takes ${known.join(', ') || 'no options'}.` : ''
  return `The ${type} engine does not support the option "${name}".${hint}`
}
