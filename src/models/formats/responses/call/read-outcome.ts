import type { DoornoteError } from '../../../../core/error.ts'
import { type Usage, usageOf } from '../../../../core/event.ts'
import { countIn, type JsonObject, objectIn, objectsIn } from '../../../../core/json.ts'
import { errorIn, streamError } from '../../upstream-errors.ts'
import { inputOf } from '../search-item.ts'

export const LAST_EVENTS = new Set(['response.completed', 'response.incomplete', 'response.failed'])

const STATUS_BY_CODE = new Map<unknown, number>([
  ['insufficient_quota', 429],
  ['rate_limit_exceeded', 429],
  ['context_length_exceeded', 400],
  ['invalid_prompt', 400],
])

/** An error in a 200 reply, with the HTTP status that matches its code. */
export function failureIn(holder: JsonObject): DoornoteError {
  const { code, type } = errorIn(holder)
  const refused = type === 'invalid_request_error' ? 400 : undefined
  return streamError(holder, STATUS_BY_CODE.get(code) ?? refused)
}

export function readUsage(response: JsonObject): Usage {
  const usage = objectIn(response.usage)
  const [input, written] = [objectIn(usage.input_tokens_details), objectIn(usage.output_tokens_details)]
  const calls = objectsIn(response.output).filter(
    ({ type, status }) => type === 'web_search_call' && status !== 'failed',
  )
  const searches = calls.filter((call) => inputOf(call).tool === 'web_search').length
  return usageOf({
    inputTokens: countIn(usage.input_tokens),
    outputTokens: countIn(usage.output_tokens),
    cacheReadTokens: countIn(input.cached_tokens),
    cacheWriteTokens: countIn(input.cache_write_tokens),
    reasoningTokens: countIn(written.reasoning_tokens),
    searches,
    fetches: calls.length - searches,
  })
}
