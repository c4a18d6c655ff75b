import type { DoornoteError } from '../../../../core/error.ts'
import { broken, refusalInStream } from '../../upstream-faults.ts'
import type { ChatReply } from '../wire.ts'

/** How OpenRouter, vLLM and DeepSeek end an answer that they could not finish. */
const BROKEN_OFF = new Set<unknown>(['error', 'abort', 'insufficient_system_resource'])

/** The failure that a chunk or a whole reply tells of, though its status was 200. */
export function faultIn(reply: ChatReply): DoornoteError | undefined {
  if (reply.error || reply.object === 'error') return refusalInStream(reply)
  const choice = Array.isArray(reply.choices) && reply.choices.find((each) => BROKEN_OFF.has(each?.finish_reason))
  if (!choice) return undefined
  return choice.error ? refusalInStream(choice) : broken(`broke off (finish_reason: ${choice.finish_reason})`)
}
