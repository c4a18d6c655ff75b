import * as z from 'zod'
import { AnyObject } from '../core/any-object.ts'
import { domainEntryError } from '../core/domain-rule.ts'
import { messageOf } from '../core/error.ts'
import { SERVER_TOOL_NAMES } from '../core/tool.ts'
import { FORMAT_NAMES } from '../models/formats/registry.ts'
import { operatorPattern } from '../privacy/operator-pattern.ts'
import { isTimeZone } from '../runtime/local-date.ts'

const text = z.string().min(1)
const url = z.url({ protocol: /^https?$/ })
const count = z.int().positive()
/** A timer of more than about 24 days fires at once. */
const seconds = z.number().positive().max(86_400)
const dollars = z.number().nonnegative()

/** Text for which `errorOf` returns no error message. */
const checked = (errorOf: (value: string) => string | undefined) =>
  text.check((context) => {
    const message = errorOf(context.value)
    if (message) context.issues.push({ code: 'custom', message, input: context.value })
  })

const headerValue = checked((value) =>
  /^[!-~]([ -~]*[!-~])?$/.test(value)
    ? undefined
    : 'it goes in an HTTP header, but has a line break, a space at one end or a character outside ASCII. Retype it',
)
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
const headers = z.record(z.string().regex(HEADER_NAME), headerValue)

const timeZone = checked((zone) =>
  isTimeZone(zone) ? undefined : `${JSON.stringify(zone)} is not a time zone. Give an IANA name, such as Asia/Seoul`,
)

const domains = z.array(checked(domainEntryError))
const domainRule = {
  allowed_domains: domains.optional().describe('Only these domains, with their subdomains, are searched and read.'),
  blocked_domains: domains.optional().describe('These domains, with their subdomains, are never searched or read.'),
}

export const DeploymentSchema = z.strictObject({
  model: text.describe('PROVIDER/NAME, such as ollama/qwen3. A * takes what the * in the listed name matched.'),
  base_url: url.optional().describe("The server's address. The default is the provider's own."),
  api_key: headerValue.optional().describe("The default is the provider's usual variable."),
  api_version: text.optional().describe("Azure's api-version."),
  api: z.enum(FORMAT_NAMES).optional().describe('The wire format, for a provider that speaks several.'),
  headers: headers.optional().describe('Sent with every request.'),
  extra_body: AnyObject.optional().describe('Sent with every request, under whatever the request sets itself.'),
  drop_params: z.array(text).optional().describe('Request fields that are never sent.'),
  timeout: seconds.optional().describe('Seconds to wait for the model.'),
  aws: z
    .strictObject({
      region: text.optional(),
      profile: text.optional(),
      access_key_id: text.optional(),
      secret_access_key: text.optional(),
      session_token: text.optional(),
    })
    .optional()
    .describe("For Bedrock. The default is AWS's standard credential chain."),
})

export const ModelSchema = DeploymentSchema.extend({
  deployments: z
    .array(DeploymentSchema.partial())
    .optional()
    .describe('More servers for this model. Each inherits the settings that it does not set.'),
  fallbacks: z.array(text).optional().describe('Models to try when this one fails.'),
  retries: z.int().min(0).max(10).default(2).describe('More tries after a 429, a 5xx or a dead connection.'),
  context_window: count.optional().describe('The context size in tokens. Search results are cut to fit it.'),
  max_output_tokens: count.optional().describe('The most tokens that the model can write in one reply.'),
  tool_calling: z.boolean().default(true).describe('False for a model that cannot call tools: the search runs first.'),
  web_search: z
    .enum(['gateway', 'provider', 'always', 'off'])
    .default('gateway')
    .describe('Where a declared search runs. "always" offers search in every request.'),
  web_search_options: z
    .literal('provider')
    .optional()
    .describe('Sends a search that web_search_options declares to the provider, whatever web_search says.'),
  collections: z.array(text).optional().describe('Collections that it searches unasked, where the key may read them.'),
  max_rounds: count.optional().describe('Replaces the top-level max_rounds for this model.'),
})

export const EngineSchema = z.strictObject({
  type: text.toLowerCase().describe('searxng, brave, serper, tavily, exa, parallel, ollama, mcp or keyless.'),
  name: text.optional().describe('What requests call it. The default is its type.'),
  base_url: url.optional().describe("The server's address. The default is the service's own."),
  api_key: headerValue.optional().describe("The default is the engine's usual variable."),
  headers: headers.optional().describe('Sent with every search.'),
  params: AnyObject.optional().describe("The engine's own options, sent with every search."),
  price: dollars.optional().describe('US dollars for one search. The default is its list price.'),
  requests_per_second: z.number().positive().optional().describe('The rate that the service allows.'),
  timeout: seconds.optional().describe('Seconds to wait for this engine.'),
  on_request_only: z.boolean().optional().describe('Asked only by name, never as a fail-over.'),
  command: text.optional().describe('For mcp: the program that is the server.'),
  args: z.array(z.string()).optional().describe("For mcp: the program's arguments."),
  env: z.record(z.string(), z.string()).optional().describe("For mcp: the program's variables."),
  tool: text.optional().describe('For mcp: the name of the search tool.'),
})

const linkTemplate = checked((template) =>
  /^https?:\/\/[^\s/{}#@]+\/[^{}#]*\{(sub)?path\}[^{}#]*$/.test(template) && URL.canParse(template)
    ? undefined
    : 'it is not a template such as https://files.example.com/hr/{path}. Give an http(s) URL with one {path} or {subpath} after the host, and no password or #',
)

export const IndexedCollectionSchema = z.strictObject({
  paths: z.array(text).optional().describe('Folders that the gateway indexes and keeps fresh.'),
  link: linkTemplate.optional().describe('The URL that citations use, with {path} or {subpath} for the file.'),
  embeddings: text.optional().describe('A name under models. Search then merges words and vectors.'),
})

const Key = z.strictObject({
  key: z.union([headerValue, z.array(headerValue).min(1)]).describe('What the caller sends as its API key, or a list.'),
  admin: z.boolean().default(false).describe('May manage the gateway and read every collection.'),
  models: z.array(text).optional().describe('The models that it may use; * stands for any text. The default is all.'),
  tools: z.array(z.enum(SERVER_TOOL_NAMES)).optional().describe('The tools that it may use. The default is all.'),
  collections: z.array(text).optional().describe('The collections that it may search. The default is none.'),
  requests_per_minute: count.optional().describe('The most requests in a minute.'),
  searches_per_day: z.int().nonnegative().optional().describe('The most searches in a day.'),
  searches_per_person_per_day: z.int().nonnegative().optional().describe('The most searches in a day for each person.'),
  fetches_per_day: z.int().nonnegative().optional().describe('The most page fetches in a day.'),
  spend_per_day: dollars.optional().describe('The most US dollars spent on searches and fetches in a day.'),
  stored_mb: count.optional().describe('The most megabytes of stored turns. The default is server.stored_mb.'),
  ...domainRule,
})

const Search = z.strictObject({
  read_pages: z.int().min(0).max(10).default(3).describe('Result pages that the loop reads. 0 uses only snippets.'),
  mode: z.enum(['failover', 'merge']).default('failover').describe('Ask the engines in order, or all at once.'),
  timeout: seconds.default(30).describe('Seconds for one search, over all engines.'),
  filter_sources: z.boolean().default(false).describe('Offers the model the filter_sources tool.'),
})

const Browser = z.strictObject({
  executable: text.optional().describe("The browser's path. The default is the machine's Chrome, Chromium or Edge."),
  endpoint: checked((address) =>
    /^(https?|wss?):$/.test(URL.parse(address)?.protocol ?? '')
      ? undefined
      : 'it is not a CDP address. Start it with ws://, wss://, http:// or https://',
  )
    .optional()
    .describe('The CDP address of a browser that runs elsewhere.'),
  sandbox: z.boolean().default(true).describe("False turns the browser's sandbox off, as running it as root needs."),
})

const ReaderService = z.strictObject({
  type: z.enum(['firecrawl', 'jina']).describe('The API that it speaks.'),
  base_url: url.optional().describe('The address of a server of your own. The default is the hosted service.'),
  api_key: headerValue.optional().describe('For the hosted service, the default is FIRECRAWL_API_KEY or JINA_API_KEY.'),
})

const Host = z.strictObject({
  headers: headers.optional().describe('Sent to this origin only. They make its pages private.'),
  robots: z.boolean().default(true).describe('False ignores robots.txt, for a host in allow_hosts.'),
})

const Fetch = z.strictObject({
  allow_hosts: z.array(text).default([]).describe('Private hosts that may be read: name, name:port, address or range.'),
  browser: z.union([z.boolean(), Browser]).default(false).describe('Reads pages that need JavaScript in a browser.'),
  service: ReaderService.optional().describe('A reader service for public pages that need JavaScript.'),
  contact: headerValue.optional().describe('An email address or a URL, sent to sites in the User-Agent.'),
  hosts: z.record(z.string(), Host).default({}).describe('Settings for a host: name, name:port or an origin.'),
  price: dollars.default(0).describe('US dollars counted for one fetch.'),
  timeout: seconds.default(20).describe('Seconds for one page.'),
})

const pattern = checked((source) => {
  try {
    const matchesAnything = operatorPattern(source).test('')
    return matchesAnything ? 'it matches empty text. Make it need at least one character' : undefined
  } catch (error) {
    return `${messageOf(error).split(': ').at(-1)}. Write a JavaScript regular expression, in single quotes`
  }
})

const Privacy = z.strictObject({
  mode: z.enum(['mask', 'refuse', 'off']).default('mask').describe('What happens to personal data in a query.'),
  patterns: z
    .record(z.string(), pattern)
    .default({})
    .describe('More kinds of personal data: a name and a regular expression for each.'),
})

const Cache = z.strictObject({
  search_ttl: z.number().nonnegative().default(300).describe('Seconds that results are kept. 0 turns it off.'),
  page_ttl: z.number().nonnegative().default(900).describe('Seconds that pages are kept. 0 turns it off.'),
})

const origin = checked((value) =>
  /^[a-z][a-z\d+.-]*:\/\/[^A-Z\s/*]+$/.test(value)
    ? undefined
    : 'it is not an origin. Write it as a browser sends it, such as https://app.example.com, with no path or *',
)

const Server = z.strictObject({
  allowed_hosts: z.array(text).default([]).describe('More names that the Host header may hold.'),
  allowed_origins: z.array(origin).default([]).describe('Web origins that may call the gateway from a browser.'),
  max_concurrent_requests: count.default(4096).describe('Requests past this many at once are refused.'),
  max_concurrent_mb: count.default(96).describe('Requests past this many megabytes at once are refused.'),
  stored_mb: count.default(1024).describe('The most megabytes of turns and responses that each key may store.'),
  user_header: z
    .string()
    .regex(HEADER_NAME)
    .default('x-openwebui-user-email')
    .describe("The header that names a request's person."),
  log_level: z.enum(['silent', 'error', 'warn', 'info']).default('info').describe('The least that is logged.'),
})

export const ConfigSchema = z.strictObject({
  models: z.record(z.string(), ModelSchema).default({}).describe('Each model, under the name that clients ask for.'),
  engines: z.array(EngineSchema).default([]).describe('Search engines, tried in order.'),
  keys: z.record(z.string(), Key).default({}).describe('Who may call the gateway, each under a name.'),
  collections: z
    .record(z.string(), z.union([IndexedCollectionSchema, EngineSchema]))
    .default({})
    .describe('Private collections. One with a type lives in another search engine, reached through MCP.'),
  ...domainRule,
  max_rounds: count.default(10).describe('The most rounds of tool calls in one turn.'),
  search: Search.prefault({}).describe('How searches run.'),
  fetch: Fetch.prefault({}).describe('How pages are read.'),
  privacy: Privacy.prefault({}).describe('Personal data in queries.'),
  cache: Cache.prefault({}).describe('How long results and pages are kept.'),
  server: Server.prefault({}).describe('The HTTP server.'),
  audit: z
    .strictObject({ file: text.describe('Gets one line of JSON for each search, fetch and document search.') })
    .optional()
    .describe('The audit file.'),
  store: text
    .optional()
    .describe('"memory", the URL of a Redis server, cluster or Sentinels, or the path of an SQLite file.'),
  secrets: z
    .array(z.string().min(16))
    .default([])
    .describe("They seal a turn's state. The first encrypts; any decrypts."),
  time_zone: timeZone.optional().describe("An IANA name, for today's date. The default is the machine's."),
  ocr: z
    .boolean()
    .default(false)
    .describe('Reads scanned pages and images, in Korean and English. It needs optional packages.'),
  data_dir: text.optional().describe("Where data is kept. The default is the platform's data folder."),
})

export type ConfigInput = z.input<typeof ConfigSchema>
export type Config = z.output<typeof ConfigSchema>
