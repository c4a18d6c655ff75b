import type { DoornoteError } from '../../../conversation/error.ts'
import { type Usage, usageOf } from '../../../conversation/event.ts'
import { isObject, type JsonObject } from '../../../conversation/json.ts'
import { errorIn, refusalInStream } from '../../upstream-faults.ts'
import { inputOf } from '../search-item.ts'
import { objectsIn } from '../wire.ts'

/** The events that hold the response as it ended. */
export const LAST_EVENTS = new Set(['response.completed', 'response.incomplete', 'response.failed'])

const STATUS_BY_CODE: Record<string, number> = {
  insufficient_quota: 429,
  rate_limit_exceeded: 429,
  context_length_exceeded: 400,
  invalid_prompt: 400,
}

/** A failure inside a 200, with the status that it would have had by itself. */
export function failureIn(holder: JsonObject): DoornoteError {
  const { code, type } = errorIn(holder)
  const refused = type === 'invalid_request_error' ? 400 : undefined
  return refusalInStream(holder, STATUS_BY_CODE[String(code)] ?? refused)
}

function count(holder: unknown, key: string): number {
  const value = isObject(holder) && holder[key]
  return typeof value === 'number' && value > 0 ? value : 0
}

export function readUsage({ usage, output }: JsonObject): Usage {
  const { input_tokens_details: input, output_tokens_details: written }: JsonObject = isObject(usage) ? usage : {}
  const calls = objectsIn(output).filter(({ type, status }) => type === 'web_search_call' && status !== 'failed')
  const searches = calls.filter((call) => inputOf(call).tool === 'web_search').length
  return usageOf({
    inputTokens: count(usage, 'input_tokens'),
    outputTokens: count(usage, 'output_tokens'),
    cacheReadTokens: count(input, 'cached_tokens'),
    cacheWriteTokens: count(input, 'cache_write_tokens'),
    reasoningTokens: count(written, 'reasoning_tokens'),
    searches,
    fetches: calls.length - searches,
  })
}
