import type { ErrorCode } from '../../../../core/error.ts'
import type { ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import { blockIn, PRIVATE_PAGE, WIRE_NAMES } from '../server-blocks.ts'
import type { Block } from '../wire.ts'
import { wireIdOf } from './turn-state.ts'

export const DIRECT = { type: 'direct' }

type Codes = Partial<Record<ErrorCode, string>>

const ANY_TOOL: Codes = {
  invalid_tool_input: 'invalid_tool_input',
  rate_limited: 'too_many_requests',
  budget_exceeded: 'too_many_requests',
}

/** The error codes of each tool. Strict clients reject any other, so other errors become `unavailable`. */
const ERROR_CODES: Record<'web_search' | 'web_fetch' | 'code_execution', Codes> = {
  web_search: {
    ...ANY_TOOL,
    max_uses_exceeded: 'max_uses_exceeded',
    query_refused: 'invalid_tool_input',
    query_too_long: 'query_too_long',
    request_too_large: 'request_too_large',
  },
  web_fetch: {
    ...ANY_TOOL,
    max_uses_exceeded: 'max_uses_exceeded',
    invalid_url: 'invalid_tool_input',
    url_too_long: 'url_too_long',
    url_not_in_context: 'url_not_in_prior_context',
    domain_blocked: 'url_not_allowed',
    address_blocked: 'url_not_allowed',
    robots_disallowed: 'url_not_allowed',
    page_blocked: 'url_not_accessible',
    page_unreachable: 'url_not_accessible',
    page_unreadable: 'url_not_accessible',
    page_too_large: 'content_too_large',
    unsupported_content_type: 'unsupported_content_type',
  },
  code_execution: { ...ANY_TOOL, timeout: 'execution_time_exceeded' },
}

export function writeServerCall(call: ServerCallPart): Block {
  const { tool, input, opaque } = call
  const field = tool === 'fetch_url' ? 'url' : tool === 'filter_sources' ? 'code' : 'query'
  return (
    blockIn(opaque) ?? {
      type: 'server_tool_use',
      id: wireIdOf(call),
      name: WIRE_NAMES[tool],
      input: { [field]: input[field] ?? '' },
      caller: DIRECT,
    }
  )
}

export interface ResultOptions {
  citesPages: boolean
  /** The `encrypted_content` of a search's result. */
  sealAt(index: number): string
}

export function writeServerResult(call: ServerCallPart, result: ServerResultPart, options: ResultOptions): Block {
  const name = WIRE_NAMES[call.tool]
  return (
    blockIn(result.opaque) ?? {
      type: `${name}_tool_result`,
      tool_use_id: wireIdOf(call),
      content: writeContent(call, result, options),
      caller: name === 'code_execution' ? undefined : DIRECT,
    }
  )
}

function writeContent(call: ServerCallPart, result: ServerResultPart, { citesPages, sealAt }: ResultOptions) {
  const { sources, error, content = '' } = result
  const name = WIRE_NAMES[call.tool]
  // An error in the model's code is reported as a failed run, not as a tool error.
  if (name === 'code_execution' && (!error || error.code === 'invalid_tool_input')) {
    const stderr = error?.message ?? ''
    return { type: 'code_execution_result', stdout: content, stderr, return_code: error ? 1 : 0, content: [] }
  }
  if (error) return { type: `${name}_tool_result_error`, error_code: ERROR_CODES[name][error.code] ?? 'unavailable' }
  if (name === 'web_search') {
    return sources.map(({ title, url, date }, index) => ({
      type: 'web_search_result',
      title,
      url,
      encrypted_content: sealAt(index),
      page_age: date ?? null,
    }))
  }
  const [page] = sources
  return {
    type: 'web_fetch_result',
    url: page?.url ?? call.input.url ?? '',
    retrieved_at: page?.retrievedAt || null,
    content: {
      type: 'document',
      source: { type: 'text', media_type: 'text/plain', data: content },
      title: page?.title ?? null,
      context: page?.private ? PRIVATE_PAGE : undefined,
      citations: citesPages ? { enabled: true } : undefined,
    },
  }
}
