import * as z from 'zod'
import { SERVER_TOOL_NAMES } from '../../../core/tool.ts'
import { FILE_KINDS } from '../../../retrieval/readers/file-types.ts'
import { CollectionReply } from './collection-replies.ts'

// The replies of Doornote's own routes. They are not used for parsing; a test checks them against real replies.

const text = z.string()
const list = <Item extends z.ZodType>(item: Item) => ({ object: z.literal('list'), data: z.array(item) })
const masked = z.array(text).describe('The kinds of personal data that were taken out of the query')

export const ErrorReply = z.object({
  error: z.object({
    message: text,
    type: text,
    param: text.nullable(),
    code: text.nullable(),
    upstream: z.literal(true).optional().describe("The model's server refused, in its own words and code"),
    masked: masked.optional(),
  }),
})

export const SearchReply = z.object({
  object: z.literal('search'),
  results: z.array(
    z.looseObject({ title: text, url: text, snippet: text, date: text.nullable(), last_updated: z.null() }),
  ),
  query: text.describe('As it left, after masking'),
  engine: text,
  cached: z.boolean(),
  retrieved_at: z.iso.datetime(),
  notice: text.optional().describe('Says that a collection was searched by words only, and why'),
  masked,
})

export const EnginesReply = z.object(list(z.object({ search_tool_name: text, search_provider: text })))

export const FetchReply = z.object({
  url: text.describe('After redirects'),
  title: text,
  content: text,
  kind: z.enum(FILE_KINDS),
  author: text.optional(),
  date: text.optional(),
  updated: text.optional(),
  language: text.optional(),
  tokens: z.int().describe('An estimate, for content'),
  truncated: z.boolean(),
  unread: z.array(text).optional().describe('The parts of a file that were left out'),
  ocr: z.boolean().optional().describe('Some of the text was read from images, and may have wrong characters'),
  notice: text.optional().describe('What was left out, and how to get it'),
  next_index: z.int().optional().describe('The start_index that reads on'),
  total_length: z.int(),
  read_by: z.enum(['plain', 'browser', 'service']).describe('What ran the scripts of the page, if anything did'),
  cached: z.boolean(),
  retrieved_at: z.iso.datetime(),
})

const Step = z.discriminatedUnion('type', [
  z.object({ type: z.literal('model'), milliseconds: z.int(), input_tokens: z.int(), output_tokens: z.int() }),
  z.object({
    type: z.literal('call'),
    id: text,
    tool: text,
    input: z.record(text, text),
    ran_by: z.enum(['client', 'gateway', 'provider']),
  }),
  z.object({
    type: z.literal('result'),
    id: text,
    milliseconds: z.int().optional(),
    engine: text.optional(),
    cached: z.boolean().optional(),
    masked: masked.optional(),
    text: text.optional().describe('Exactly what the model reads. A provider does not tell it'),
    tokens: z.int().optional().describe('An estimate, for text'),
    error: z.object({ code: text, message: text }).optional(),
    sources: z.array(
      z.object({
        number: z.int(),
        url: text,
        title: text,
        date: text.optional(),
        retrieved_at: text,
        passages: z.array(z.object({ text, context: text.optional().describe('Its heading or table header') })),
      }),
    ),
  }),
])

const Annotation = z.object({
  type: z.literal('url_citation'),
  url_citation: z.object({
    start_index: z.int().describe('In code points'),
    end_index: z.int(),
    url: text,
    title: text,
    content: text.describe('The quote, verbatim from the source. Empty where there is none'),
    match: z
      .enum(['found', 'conflict', 'none'])
      .optional()
      .describe(
        "Whether the quote matches the claim, differs in a number, date or negation, or was not found. Absent after a provider's own search",
      ),
    snippet: z.literal(true).optional().describe("The page was not read, so the quote is from the engine's snippet"),
    collection: z.string().optional().describe('The collection of a private document'),
  }),
})

export const ChatReply = z.looseObject({
  choices: z.array(
    z.looseObject({
      message: z.looseObject({ content: text.nullable(), annotations: z.array(Annotation).optional() }),
    }),
  ),
  doornote: z.object({ steps: z.array(Step).optional(), masked: masked.optional() }).optional(),
})

export const ListToolsReply = z.object({
  tools: z.array(
    z.object({
      type: z.literal('function'),
      function: z.object({ name: text, description: text, parameters: z.looseObject({}) }),
    }),
  ),
})

export const RunToolsReply = z.object({ steps: z.array(Step), state: text })

export const CiteReply = z.object({ content: text, annotations: z.array(Annotation) })

export const StatusReply = z.object({
  version: text,
  key: z.object({
    name: text,
    admin: z.boolean(),
    required: z.boolean(),
    limits: z.record(text, z.number()).describe('Those that its config sets'),
  }),
  tools: z.array(z.enum(SERVER_TOOL_NAMES)),
  collections: z.array(text),
  indexing: z.array(CollectionReply).describe('The collections that this gateway keeps fresh'),
  serves_any_model: z.boolean().describe('Whether names that are not listed may be served too'),
  models: z.array(
    z.object({
      name: text,
      provider: text,
      web_search: z.enum(['gateway', 'provider', 'always', 'off']),
      web_search_options: z.literal('provider').optional(),
      provider_search: z.boolean(),
      context_window: z.int().optional(),
    }),
  ),
  engines: z.array(
    z.object({
      name: text,
      type: text,
      state: z.enum(['untried', 'ok', 'resting', 'failing']),
      last_error: text.optional(),
      last_answered_at: z.iso.datetime().optional().describe("Since this node's start"),
      resting_until: z.iso.datetime().optional(),
    }),
  ),
  cache: z.object({ hits: z.int(), misses: z.int() }).describe("Of all keys, since this node's start"),
  store: z.object({
    kind: text,
    connected: z.boolean().describe('Whether it can be read and written'),
    error: text.optional(),
  }),
  log: z.object({ dropped_lines: z.int() }),
})

const spend = z.number().describe('In US dollars')

export const UsageReply = z.object({
  today: z.iso.date(),
  caps: z
    .array(
      z.object({ key: text, measure: z.enum(['searches', 'fetches', 'spend']), cap: z.number(), left: z.number() }),
    )
    .describe('Each daily cap, and what is left of it today'),
  ...list(
    z.object({
      key: text,
      person: text.optional().describe('With by=person'),
      day: z.iso.date(),
      requests: z.int(),
      searches: z.int(),
      document_searches: z.int(),
      fetches: z.int(),
      spend,
      input_tokens: z.int(),
      output_tokens: z.int(),
      engines: z.record(text, z.object({ searches: z.int(), spend })),
    }),
  ),
})
