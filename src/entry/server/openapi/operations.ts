import * as z from 'zod'
import { CodexSearchBody } from '../../../gateway/codex-search/commands.ts'
import { EmbeddingsRequest } from '../../../gateway/embed.ts'
import { OwnOptions } from '../../../gateway/own-options.ts'
import { ChatRequest } from '../../../models/formats/chat-completions/wire.ts'
import { GenerateFields, ModelsQuery } from '../../../models/formats/gemini/wire.ts'
import { MessagesRequest, Prompt } from '../../../models/formats/messages/wire.ts'
import { ItemsQuery, ResponsesRequest } from '../../../models/formats/responses/wire.ts'
import { COMPAT_OPERATIONS } from '../../compat/operations.ts'
import { CiteBody, ListToolsBody, RunToolsBody } from '../client-loop-routes.ts'
import { FilesQuery, PageQuery } from '../collection-routes.ts'
import { SearchBody } from '../search-body.ts'
import { UsageQuery } from '../status-routes.ts'
import { FetchBody } from '../tool-routes.ts'
import { CollectionReply, CollectionsReply, FilesReply } from './collection-replies.ts'
import * as replies from './replies.ts'

export interface Operation {
  summary: string
  body?: z.ZodType
  query?: z.ZodObject
  /** A JSON reply's schema, or another reply's media type. Any JSON object by default. */
  reply?: z.ZodType | string
  /** The status of a route that always returns an error. */
  status?: number
  streams?: true
  /** Served without a key. */
  open?: true
  /** Where errors do not have OpenAI's shape. */
  errors?: z.ZodType
}

const own = { doornote: OwnOptions.optional() }
const anthropic = {
  errors: z.looseObject({ type: z.literal('error'), error: z.looseObject({ type: z.string(), message: z.string() }) }),
}
const google = {
  errors: z.looseObject({ error: z.looseObject({ code: z.int(), message: z.string(), status: z.string() }) }),
}
const search = { body: SearchBody, reply: replies.SearchReply }
const liveness = { summary: "Liveness, at LiteLLM's address", reply: z.string(), open: true } as const

/** Every route, as `METHOD /path`, under its tag. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  Models: {
    'POST /v1/chat/completions': {
      summary: "OpenAI's Chat Completions. web_search_options adds search",
      body: ChatRequest.extend(own),
      reply: replies.ChatReply,
      streams: true,
    },
    'POST /v1/messages': {
      summary: "Anthropic's Messages, with its web_search and web_fetch tools",
      body: MessagesRequest.extend(own),
      streams: true,
      ...anthropic,
    },
    'POST /v1/messages/count_tokens': {
      summary: "An estimate of a prompt's tokens",
      body: Prompt,
      reply: z.object({ input_tokens: z.int() }),
      ...anthropic,
    },
    'POST /v1/responses': {
      summary: "OpenAI's Responses, with its web_search tool",
      body: ResponsesRequest.extend(own),
      streams: true,
    },
    'POST /v1/responses/input_tokens': {
      summary: "An estimate of a prompt's tokens",
      body: ResponsesRequest,
      reply: z.object({ object: z.literal('response.input_tokens'), input_tokens: z.int() }),
    },
    'GET /v1/responses': { summary: 'Tells a client that WebSockets are not served', status: 426 },
    'GET /v1/responses/{id}': { summary: 'A stored response' },
    'DELETE /v1/responses/{id}': { summary: 'Deletes a stored response' },
    'GET /v1/responses/{id}/input_items': { summary: "A stored response's input", query: ItemsQuery },
    'POST /v1/embeddings': { summary: "OpenAI's Embeddings, passed through", body: EmbeddingsRequest },
    'POST /v1beta/models/{model}:generateContent': {
      summary: "Google's generateContent, with its googleSearch and urlContext tools. Also under /v1",
      body: GenerateFields.extend(own),
      ...google,
    },
    'POST /v1beta/models/{model}:streamGenerateContent': {
      summary: 'The same as a stream: server-sent events with alt=sse, else one JSON array. Also under /v1',
      body: GenerateFields.extend(own),
      query: z.object({ alt: z.enum(['sse', 'json']).optional() }),
      reply: z.array(z.looseObject({})),
      streams: true,
      ...google,
    },
    'POST /v1beta/models/{model}:countTokens': {
      summary: "An estimate of a prompt's tokens. Also under /v1",
      body: z.union([GenerateFields, z.object({ generateContentRequest: GenerateFields })]),
      reply: z.object({ totalTokens: z.int() }),
      ...google,
    },
    'GET /v1beta/models': {
      summary: "The models that the key may use, in Google's shape",
      query: ModelsQuery,
      ...google,
    },
    'GET /v1beta/models/{model}': { summary: "One model, in Google's shape", ...google },
    'GET /v1/models': { summary: 'The models that the key may use' },
    'GET /v1/models/{model}': { summary: 'One model. Its name may hold slashes' },
  },
  Tools: {
    'POST /v1/search': { summary: 'Searches the web, or private collections', ...search },
    'POST /v1/search/{engine}': { summary: 'Searches with one engine', ...search },
    'GET /v1/search/tools': { summary: 'The engines, by name', reply: replies.EnginesReply },
    'POST /v1/fetch': {
      summary: 'Reads a page or a doc:// address as Markdown',
      body: FetchBody,
      reply: replies.FetchReply,
    },
    'POST /v1/tools/list': {
      summary: 'The tools, for a client that runs the loop itself',
      body: ListToolsBody,
      reply: replies.ListToolsReply,
    },
    'POST /v1/tools/run': { summary: "Runs one round's tool calls", body: RunToolsBody, reply: replies.RunToolsReply },
    'POST /v1/tools/cite': {
      summary: "Turns an answer's markers into citations",
      body: CiteBody,
      reply: replies.CiteReply,
    },
    'POST /v1/alpha/search': {
      summary: "Codex's own search commands",
      body: CodexSearchBody,
      reply: z.object({ output: z.string() }),
    },
    'POST /mcp': { summary: 'MCP over Streamable HTTP', body: z.looseObject({}), streams: true },
    'GET /mcp': { summary: 'Tells an MCP client that the server opens no stream of its own', status: 405 },
    'DELETE /mcp': { summary: 'Tells an MCP client that there is no session to end', status: 405 },
  },
  "Other services' APIs": COMPAT_OPERATIONS,
  Documents: {
    'GET /v1/collections': {
      summary: 'The collections that the key may read',
      query: PageQuery,
      reply: CollectionsReply,
    },
    'GET /v1/collections/{name}': { summary: "A collection's size and indexing progress", reply: CollectionReply },
    'GET /v1/collections/{name}/files': {
      summary: "A collection's files: when each was read, or why it was not",
      query: FilesQuery,
      reply: FilesReply,
    },
  },
  Operation: {
    'GET /v1/status': { summary: 'The key, models, engines, cache and store', reply: replies.StatusReply },
    'GET /v1/usage': {
      summary: "Usage by key and day. Only an admin's key sees that of others",
      query: UsageQuery,
      reply: replies.UsageReply,
    },
    'GET /metrics': { summary: "Prometheus metrics, for an admin's key", reply: 'text/plain' },
    'GET /health': { summary: 'Liveness', reply: z.object({ status: z.literal('ok') }), open: true },
    'GET /health/liveness': liveness,
    'GET /health/liveliness': liveness,
    'GET /health/readiness': { summary: "Readiness, with the store's state", open: true },
    'HEAD /api/hello': { summary: "Claude Code's check that it is online", reply: 'text/plain', open: true },
    'GET /openapi.json': { summary: 'This document', open: true },
    'GET /': { summary: 'The panel', reply: 'text/html', open: true },
    'GET /assets/{file}': { summary: "The panel's script, styles and images", reply: '*/*', open: true },
  },
}
