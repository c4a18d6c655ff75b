import type { ErrorCode } from '../../../core/error.ts'
import { isObject, type JsonObject, objectIn, stringIn } from '../../../core/json.ts'
import type { ForeignPart, Opaque, ServerCallPart, ServerResultPart } from '../../../core/message.ts'
import { type Citation, providerCitation, type Source } from '../../../core/source.ts'
import type { ServerToolName } from '../../../core/tool.ts'
import { type Block, blocksIn, FORMAT } from './wire.ts'

export const SERVER_ID_PREFIX = 'srvtoolu_'

/** Private documents take the form of a search: it is the only one with a list of sources and a place for a seal. */
export const WIRE_NAMES = {
  web_search: 'web_search',
  search_documents: 'web_search',
  fetch_url: 'web_fetch',
  filter_sources: 'code_execution',
} as const satisfies Record<ServerToolName, string>

/** The `context` of a fetched page that is private, so that it stays so if the store loses the call. */
export const PRIVATE_PAGE = 'A private page.'

const TOOLS = ['web_search', 'fetch_url', 'filter_sources'] as const

const CAUSES = new Map<unknown, ErrorCode>([
  ['invalid_tool_input', 'invalid_tool_input'],
  ['max_uses_exceeded', 'max_uses_exceeded'],
  ['too_many_requests', 'rate_limited'],
  ['query_too_long', 'query_too_long'],
  ['request_too_large', 'request_too_large'],
  ['url_too_long', 'url_too_long'],
  ['url_not_allowed', 'domain_blocked'],
  ['url_not_in_prior_context', 'url_not_in_context'],
  ['url_not_accessible', 'page_unreachable'],
  ['unsupported_content_type', 'unsupported_content_type'],
  ['content_too_large', 'page_too_large'],
])

export const toolNamed = (name: unknown) => TOOLS.find((tool) => WIRE_NAMES[tool] === name)

export function serverToolOf({ type, name }: Block): ServerToolName | undefined {
  if (type === 'server_tool_use') return toolNamed(name)
  return type.endsWith('_tool_result') ? toolNamed(type.slice(0, -'_tool_result'.length)) : undefined
}

/** The block as Anthropic wrote it, where `opaque` holds one. */
export function blockIn(opaque: Opaque | undefined): Block | undefined {
  return opaque?.issuer.startsWith(FORMAT) ? blocksIn([opaque.data.block])[0] : undefined
}

const opaqueOf = (block: Block, issuer: string | undefined) => issuer && { opaque: { issuer, data: { block } } }

export const callIdOf = (wireId: unknown) =>
  (stringIn(wireId) ?? '').replace(SERVER_ID_PREFIX, '').replace(/[\W_]/g, '')

/** With an `issuer`, this and the two below can go back there as they came. */
export function readServerCall(block: Block, tool: ServerToolName, issuer?: string): ServerCallPart {
  const given = objectIn(block.input)
  const input: ServerCallPart['input'] = {}
  for (const name of ['query', 'url', 'code'] as const) if (typeof given[name] === 'string') input[name] = given[name]
  return { type: 'server_call', id: callIdOf(block.id), tool, input, ...opaqueOf(block, issuer) }
}

export function readServerResult(block: Block, call: ServerCallPart, issuer?: string): ServerResultPart {
  const head = { type: 'server_result', callId: call.id, tool: call.tool, ...opaqueOf(block, issuer) } as const
  const { content } = block
  if (!isObject(content)) return { ...head, sources: blocksIn(content).map((hit) => sourceOf(hit, hit.title)) }
  if (content.error_code) {
    const code = CAUSES.get(content.error_code) ?? 'search_failed'
    return { ...head, sources: [], error: { code, message: `The tool answered ${content.error_code}.` } }
  }
  if (call.tool !== 'fetch_url')
    return { ...head, sources: [], content: stringIn(content.stdout) || stringIn(content.stderr) }
  const { title, source, context } = objectIn(content.content)
  const text = isObject(source) && source.type === 'text' ? stringIn(source.data) : undefined
  const page = { ...sourceOf(content, title), passages: text ? [{ text }] : [] }
  return { ...head, sources: [context === PRIVATE_PAGE ? { ...page, private: true } : page], content: text }
}

export function readCitation(block: Block, issuer: string): Citation {
  const url = stringIn(block.url ?? block.source) ?? ''
  const title = stringIn(block.title ?? block.document_title) ?? url
  return { ...providerCitation(url, title, block.cited_text), ...opaqueOf(block, issuer) }
}

function sourceOf({ url, page_age, retrieved_at }: JsonObject, title: unknown): Source {
  return {
    number: 0,
    url: stringIn(url) ?? '',
    title: stringIn(title) ?? stringIn(url) ?? '',
    ...(typeof page_age === 'string' && { date: page_age }),
    retrievedAt: stringIn(retrieved_at) ?? '',
    passages: [],
  }
}

export function foreignBlock(value: Block): ForeignPart {
  return { type: 'foreign', format: FORMAT, name: `A block of type ${JSON.stringify(value.type)}`, value }
}
