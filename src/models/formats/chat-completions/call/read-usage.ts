import { type Usage, usageOf } from '../../../../core/event.ts'
import { countIn, type JsonObject, objectsIn } from '../../../../core/json.ts'
import { estimateTokens } from '../../../../evidence/estimate-tokens.ts'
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

/** Of the messages' text alone: a request that passes through is not read any deeper. */
export function estimateInput({ messages }: JsonObject): number {
  let tokens = 0
  for (const { content } of objectsIn(messages)) {
    if (typeof content === 'string') tokens += estimateTokens(content)
    else for (const { text } of objectsIn(content)) if (typeof text === 'string') tokens += estimateTokens(text)
  }
  return tokens
}
