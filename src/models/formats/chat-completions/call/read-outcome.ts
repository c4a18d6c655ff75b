import type { DoornoteError } from '../../../../core/error.ts'
import { type Usage, usageOf } from '../../../../core/event.ts'
import { countIn, type JsonObject, objectsIn } from '../../../../core/json.ts'
import { estimateTokens } from '../../../../evidence/estimate-tokens.ts'
import { brokenReply, streamError } from '../../upstream-errors.ts'
import type { ChatReply } from '../wire.ts'

export function readUsage(reply: ChatReply): Usage | undefined {
  const usage = reply.usage ?? reply.x_groq?.usage
  if (!usage) return undefined
  const inputTokens = countIn(usage.prompt_tokens)
  return usageOf({
    inputTokens,
    // Gemini counts its thinking in the total alone.
    outputTokens: Math.max(countIn(usage.completion_tokens), countIn(usage.total_tokens) - inputTokens),
    cacheReadTokens: countIn(usage.prompt_tokens_details?.cached_tokens),
    cacheWriteTokens: countIn(usage.prompt_tokens_details?.cache_write_tokens),
    reasoningTokens: countIn(usage.completion_tokens_details?.reasoning_tokens),
  })
}

/** Counts only the messages' text, because a passthrough request is not parsed further. */
export function estimateInput({ messages }: JsonObject): number {
  let tokens = 0
  for (const { content } of objectsIn(messages)) {
    if (typeof content === 'string') tokens += estimateTokens(content)
    else for (const { text } of objectsIn(content)) if (typeof text === 'string') tokens += estimateTokens(text)
  }
  return tokens
}

/** How OpenRouter, vLLM and DeepSeek end an answer that they could not finish. */
const FAILED_FINISH_REASONS = new Set<unknown>(['error', 'abort', 'insufficient_system_resource'])

/** The error that a chunk or a whole reply reports, although its HTTP status was 200. */
export function errorInReply(reply: ChatReply): DoornoteError | undefined {
  if (reply.error || reply.object === 'error') return streamError(reply)
  const choice =
    Array.isArray(reply.choices) && reply.choices.find((each) => FAILED_FINISH_REASONS.has(each?.finish_reason))
  if (!choice) return undefined
  return choice.error ? streamError(choice) : brokenReply(`broke off (finish_reason: ${choice.finish_reason})`)
}
