import { type Usage, usageOf } from '../../../conversation/event.ts'
import { countIn } from '../../../conversation/json.ts'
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
