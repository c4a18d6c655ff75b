import * as z from 'zod'
import { domainEntryFault } from '../conversation/domain-rule.ts'
import { SERVER_TOOL_NAMES } from '../conversation/tool.ts'

const text = z.string().min(1)
const url = z.url({ protocol: /^https?$/ })
const count = z.int().positive()
const seconds = z.number().positive()
const dollars = z.number().nonnegative()
const json = z.record(z.string(), z.unknown())
const headers = z.record(z.string(), z.string())

const domains = z.array(
  z.string().check((context) => {
    const message = domainEntryFault(context.value)
    if (message) context.issues.push({ code: 'custom', message, input: context.value })
  }),
)
const domainRule = { allowed_domains: domains.optional(), blocked_domains: domains.optional() }

const deployment = {
  model: text,
  base_url: url.optional(),
  api_key: text.optional(),
  api_version: text.optional(),
  /** The wire format, for a provider that speaks several. */
  api: z.enum(['chat-completions', 'responses', 'messages', 'converse']).optional(),
  headers: headers.optional(),
  /** Sent with every request, under whatever the request sets itself. */
  extra_body: json.optional(),
  drop_params: z.array(text).optional(),
  timeout: seconds.optional(),
  aws: z
    .strictObject({
      region: text.optional(),
      profile: text.optional(),
      access_key_id: text.optional(),
      secret_access_key: text.optional(),
      session_token: text.optional(),
    })
    .optional(),
}

export const Deployment = z.strictObject(deployment)

export const Model = z.strictObject({
  ...deployment,
  /** More places that serve this model. Each takes from the model whatever it does not set itself. */
  deployments: z.array(Deployment.partial()).optional(),
  fallbacks: z.array(text).optional(),
  retries: z.int().min(0).max(10).default(2),
  context_window: count.optional(),
  max_output_tokens: count.optional(),
  tool_calling: z.boolean().default(true),
  web_search: z.enum(['gateway', 'provider', 'always', 'off']).default('gateway'),
  /** Sends a search that `web_search_options` declares to the provider, whatever `web_search` says. */
  web_search_options: z.literal('provider').optional(),
  max_rounds: count.optional(),
})

export const Engine = z.strictObject({
  type: text,
  name: text.optional(),
  base_url: url.optional(),
  api_key: text.optional(),
  headers: headers.optional(),
  /** The engine's own options, sent with every search. */
  params: json.optional(),
  price: dollars.optional(),
  requests_per_second: z.number().positive().optional(),
  timeout: seconds.optional(),
  /** Asked only by name, never as a fail-over. */
  on_request_only: z.boolean().optional(),
  command: text.optional(),
  args: z.array(z.string()).optional(),
  env: headers.optional(),
  tool: text.optional(),
})

const Key = z.strictObject({
  key: text,
  admin: z.boolean().default(false),
  models: z.array(text).optional(),
  tools: z.array(z.enum(SERVER_TOOL_NAMES)).optional(),
  collections: z.array(text).optional(),
  requests_per_minute: count.optional(),
  searches_per_day: z.int().nonnegative().optional(),
  fetches_per_day: z.int().nonnegative().optional(),
  spend_per_day: dollars.optional(),
  ...domainRule,
})

export const ConfigSchema = z.strictObject({
  models: z.record(z.string(), Model).default({}),
  engines: z.array(Engine).default([]),
  keys: z.record(z.string(), Key).default({}),
  /** Collections that live in another search engine, reached through MCP. */
  collections: z.record(z.string(), Engine).default({}),
  ...domainRule,
  max_rounds: count.default(10),
  search: z
    .strictObject({
      read_pages: z.int().min(0).max(10).default(3),
      mode: z.enum(['failover', 'merge']).default('failover'),
      timeout: seconds.default(30),
      filter_sources: z.boolean().default(false),
    })
    .prefault({}),
  fetch: z
    .strictObject({
      allow_hosts: z.array(text).default([]),
      price: dollars.default(0),
      timeout: seconds.default(20),
    })
    .prefault({}),
  privacy: z
    .strictObject({
      mode: z.enum(['mask', 'refuse', 'off']).default('mask'),
      /** More kinds of personal data: a name and a regular expression for each. */
      patterns: z.record(z.string(), text).default({}),
    })
    .prefault({}),
  cache: z
    .strictObject({
      search_ttl: z.number().nonnegative().default(300),
      page_ttl: z.number().nonnegative().default(900),
    })
    .prefault({}),
  server: z
    .strictObject({
      allowed_hosts: z.array(text).default([]),
      allowed_origins: z.array(text).default([]),
      max_concurrent_requests: count.default(4096),
      log_level: z.enum(['silent', 'error', 'warn', 'info']).default('info'),
    })
    .prefault({}),
  /** `memory`, a `redis://` or `rediss://` URL, or the path of an SQLite file. */
  store: text.optional(),
  secrets: z.array(z.string().min(16)).default([]),
  time_zone: text.optional(),
  data_dir: text.optional(),
})

/** The config as a user writes it. */
export type ConfigInput = z.input<typeof ConfigSchema>
export type Config = z.output<typeof ConfigSchema>
