import type { DoornoteError } from '../../../core/error.ts'
import { type StopReason, type Usage, usageOf } from '../../../core/event.ts'
import { countIn, type JsonObject, objectIn, stringIn } from '../../../core/json.ts'
import { errorIn, streamError } from '../upstream-errors.ts'
import type { Block } from './wire.ts'

export const STOP_REASONS: Record<StopReason, string> = {
  end: 'end_turn',
  tool_calls: 'tool_use',
  length: 'max_tokens',
  stop_sequence: 'stop_sequence',
  refusal: 'refusal',
  context_window: 'model_context_window_exceeded',
  pause: 'pause_turn',
}

export function readStopReason(wire: unknown): StopReason {
  // Both leave the answer unfinished, which `end` would hide.
  if (wire === 'schema_enforcement_failed' || wire === 'server_timeout') return 'length'
  if (wire === 'compaction') return 'pause'
  return (Object.keys(STOP_REASONS) as StopReason[]).find((reason) => STOP_REASONS[reason] === wire) ?? 'end'
}

export function readUsage(wire: JsonObject): Usage {
  const cacheReadTokens = countIn(wire.cache_read_input_tokens)
  const cacheWriteTokens = countIn(wire.cache_creation_input_tokens)
  const uses = objectIn(wire.server_tool_use)
  return usageOf({
    inputTokens: countIn(wire.input_tokens) + cacheReadTokens + cacheWriteTokens,
    outputTokens: countIn(wire.output_tokens),
    cacheReadTokens,
    cacheWriteTokens,
    reasoningTokens: countIn(objectIn(wire.output_tokens_details).thinking_tokens),
    searches: countIn(uses.web_search_requests),
    fetches: countIn(uses.web_fetch_requests),
  })
}

/** A stream's counts are cumulative: each replaces the one before, unless it is null. */
export function updateUsage(usage: JsonObject, update: unknown): void {
  for (const [name, value] of Object.entries(objectIn(update))) usage[name] = value ?? usage[name]
}

export function writeUsage(usage: Usage, hasServerTools: boolean): JsonObject {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens, searches, fetches } = usage
  const uses = { web_search_requests: searches, web_fetch_requests: fetches }
  return {
    input_tokens: Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens),
    cache_creation_input_tokens: cacheWriteTokens,
    cache_read_input_tokens: cacheReadTokens,
    output_tokens: usage.outputTokens,
    output_tokens_details: reasoningTokens > 0 ? { thinking_tokens: reasoningTokens } : null,
    server_tool_use: hasServerTools || searches + fetches > 0 ? uses : null,
  }
}

const ERROR_STATUSES = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['api_error', 500],
  ['timeout_error', 504],
  ['overloaded_error', 529],
])
/** Claude Code compacts its history when it reads these words. */
const TOO_LONG = 'prompt is too long'

function errorType({ status, code, wireType = '' }: DoornoteError): string {
  if (ERROR_STATUSES.get(wireType) === status) return wireType
  if (code === 'overloaded') return 'overloaded_error'
  const known = [...ERROR_STATUSES].find(([, its]) => its === status)
  return known?.[0] ?? (status >= 500 ? 'api_error' : 'invalid_request_error')
}

export function errorBody(error: DoornoteError, requestId: string): Block {
  const isUnmarked = error.code === 'context_overflow' && !error.message.startsWith(TOO_LONG)
  const message = isUnmarked ? `${TOO_LONG}: ${error.message}` : error.message
  return { type: 'error', error: { type: errorType(error), message }, request_id: requestId }
}

/** An error that came inside a 200, with the status that it would have had. */
export function readError(body: JsonObject): DoornoteError {
  return streamError(body, ERROR_STATUSES.get(stringIn(errorIn(body).type) ?? ''))
}
