import type { Message } from '../../core/message.ts'
import { invalidField } from './parse-request.ts'

type PairErrors = Record<'noCall' | 'noResult', (id: string) => string>

/**
 * Fails on a client call with no result, or a result with no call. OpenAI and Anthropic reject both, while other
 * upstreams accept them or report them in another format's terms.
 */
export function checkCallPairs(messages: readonly Message[], field: string, errors: PairErrors): void {
  const answered = new Map<string, boolean>()
  for (const part of messages.flatMap(({ parts }) => parts)) {
    if (part.type === 'tool_call') answered.set(part.id, false)
    if (part.type !== 'tool_result') continue
    if (!answered.has(part.callId)) throw invalidField(field, errors.noCall(part.callId))
    answered.set(part.callId, true)
  }
  for (const [id, done] of answered) if (!done) throw invalidField(field, errors.noResult(id))
}
