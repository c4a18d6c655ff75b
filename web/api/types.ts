// The replies of the public API, as far as the panel reads them. docs/http-api.md describes them.

export interface Model {
  name: string
  provider?: string
  web_search: 'gateway' | 'provider' | 'always' | 'off'
  web_search_options?: 'provider'
  provider_search: boolean
  context_window?: number
}

export interface Engine {
  name: string
  type: string
  state: 'untried' | 'ok' | 'resting' | 'failing'
  last_error?: string
  last_answered_at?: string
  resting_until?: string
}

export interface Status {
  version: string
  key: { name: string; admin: boolean; required: boolean; limits: { requests_per_minute?: number } }
  tools: string[]
  collections: string[]
  serves_any_model: boolean
  models: Model[]
  engines: Engine[]
  cache: { hits: number; misses: number }
  store: { kind: string; connected: boolean }
}

export interface UsageRow {
  key: string
  day: string
  searches: number
  document_searches: number
  fetches: number
  spend: number
  input_tokens: number
  output_tokens: number
}

export interface Usage {
  today: string
  data: UsageRow[]
  caps: { key: string; measure: 'searches' | 'fetches' | 'spend'; cap: number; left: number }[]
}

export interface List<Item> {
  data: Item[]
  total: number
  has_more: boolean
}

export interface Collection {
  name: string
  remote: boolean
  files: number
  unread_files: number
  partly_read_files: number
  progress: { done?: number; total?: number } | null
  missing: string[]
  error?: string
}

export interface IndexedFile {
  name: string
  url: string | null
  state: 'read' | 'partly_read' | 'unread'
  read_at: string | null
  unread: string[]
  reason: string | null
}

export interface SearchReply {
  results: { title: string; url: string; snippet: string; context?: string; date: string | null }[]
  query: string
  engine: string
  cached: boolean
  retrieved_at: string
  masked: string[]
  notice?: string
}

export interface Page {
  url: string
  title: string
  content: string
  kind: string
  date?: string
  tokens: number
  cached: boolean
  retrieved_at: string
  truncated: boolean
  next_index?: number
  total_length: number
  read_by: 'plain' | 'browser' | 'service'
  ocr?: boolean
  unread?: string[]
  notice?: string
}

export interface ModelStep {
  type: 'model'
  milliseconds: number
  input_tokens: number
  output_tokens: number
}

export interface CallStep {
  type: 'call'
  id: string
  tool: string
  input: Record<string, string>
  ran_by: 'client' | 'gateway' | 'provider'
}

export interface Passage {
  text: string
  /** Its heading or table header. */
  context?: string
}

export interface Source {
  /** 0 after a provider's own search. */
  number: number
  url: string
  title: string
  passages: Passage[]
}

export interface ResultStep {
  type: 'result'
  id: string
  milliseconds?: number
  engine?: string
  cached?: boolean
  masked?: string[]
  text?: string
  tokens?: number
  error?: { code: string; message: string }
  sources: Source[]
}

export type Step = ModelStep | CallStep | ResultStep

export interface Annotation {
  /** The offsets count code points, and `content` is the quote. */
  url_citation: {
    start_index: number
    end_index: number
    url: string
    title: string
    content?: string
    match?: 'found' | 'conflict' | 'none'
    snippet?: true
  }
}

export interface ToolCall {
  id: string
  type: 'function'
  function: { name: string; arguments: string }
}

export interface Message {
  role: 'user' | 'assistant' | 'tool'
  content: string | null
  tool_calls?: ToolCall[]
  tool_call_id?: string
}

export interface ChatRequest {
  model: string
  messages: Message[]
  stream: true
  web_search_options?: object
  tools?: object[]
  tool_choice?: 'none'
  doornote: { trace: true; tools: string[]; collections?: string[]; placement?: 'gateway' | 'provider' }
}

/** What `/v1/tools/list` and `/v1/tools/run` are told of the tools. */
export interface ToolOptions {
  model: string
  tools: string[]
  collections?: string[]
}

export interface Refusal {
  error?: { message?: string; code?: string | null; upstream?: true; masked?: string[] }
}

export interface Chunk extends Refusal {
  choices?: {
    finish_reason?: string | null
    delta?: {
      content?: string | null
      reasoning_content?: string
      annotations?: Annotation[]
      tool_calls?: { index: number; id?: string; function: { name?: string; arguments: string } }[]
    }
  }[]
  doornote?: { steps?: Step[]; annotations?: Annotation[] }
}
