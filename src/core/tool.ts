import type { JsonObject } from './json.ts'
import type { Extras, ForeignPart } from './message.ts'

export const SERVER_TOOL_NAMES = ['web_search', 'fetch_url', 'search_documents', 'filter_sources'] as const

export type ServerToolName = (typeof SERVER_TOOL_NAMES)[number]

export interface FunctionTool {
  type: 'function'
  name: string
  description?: string
  /** JSON Schema. */
  parameters: JsonObject
  strict?: boolean
  extras?: Extras
}

export type Tool = FunctionTool | ForeignPart

/** `{ server }` forces one of the declared server tools, under whatever name the model knows it. */
export type ToolChoice = 'auto' | 'none' | 'required' | { name: string } | { server: ServerToolName }

export const isForced = (choice: ToolChoice | undefined) => choice === 'required' || typeof choice === 'object'

/** Entries are `host` (subdomains included) or `host/path`. With `allowed`, nothing else passes. */
export interface DomainRule {
  allowed?: readonly string[]
  blocked?: readonly string[]
}

export interface UserLocation {
  city?: string
  region?: string
  /** ISO 3166-1 alpha-2. */
  country?: string
  /** An IANA name. */
  timezone?: string
}

export type ContextSize = 'low' | 'medium' | 'high'

export interface SearchDeclaration {
  maxUses?: number
  /** For one search. */
  maxResults?: number
  domains?: DomainRule
  location?: UserLocation
  contextSize?: ContextSize
  recency?: 'day' | 'week' | 'month' | 'year'
  /** The name and description that the client gave the tool, where it declared it as a function. */
  name?: string
  description?: string
  /** Whether the reply lists the results before the answer. Some providers send them only after it. */
  listsResults?: boolean
  /** The declaration as it came, for a provider that runs the search in that same format. */
  extras?: Extras
}

/** The tools whose results may supply a URL to fetch. */
export type UrlSource = 'all' | 'none' | { only: readonly string[] } | { except: readonly string[] }

export interface FetchDeclaration {
  maxUses?: number
  domains?: DomainRule
  maxContentTokens?: number
  maxUrlLength?: number
  /** Takes no page from the cache. */
  fresh?: boolean
  /** Each is `all` by default. `serverResults` lists `ServerToolName`s. */
  urlSources?: { userInput?: 'all' | 'none'; clientResults?: UrlSource; serverResults?: UrlSource }
  extras?: Extras
}

/** What a request asks the gateway, or the provider, to run. */
export interface ServerTools {
  search?: SearchDeclaration
  fetch?: FetchDeclaration
  /** Offers `filter_sources`. */
  filter?: boolean
  /** Offers `search_documents` over these. */
  collections?: readonly string[]
  /** The most passages that one document search finds. */
  maxDocumentResults?: number
  /** A cap over the calls of all these tools. */
  maxCalls?: number
}
