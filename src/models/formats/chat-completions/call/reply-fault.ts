import type { DoornoteError } from '../../../../core/error.ts'
import { brokenReply, streamError } from '../../upstream-errors.ts'
import type { ChatReply } from '../wire.ts'

/** How OpenRouter, vLLM and DeepSeek end an answer that they could not finish. */
const BROKEN_OFF = new Set<unknown>(['error', 'abort', 'insufficient_system_resource'])

/** The failure that a chunk or a whole reply tells of, though its status was 200. */
export function faultIn(reply: ChatReply): DoornoteError | undefined {
  if (reply.error || reply.object === 'error') return streamError(reply)
  const choice = Array.isArray(reply.choices) && reply.choices.find((each) => BROKEN_OFF.has(each?.finish_reason))
  if (!choice) return undefined
  return choice.error ? streamError(choice) : brokenReply(`broke off (finish_reason: ${choice.finish_reason})`)
}
