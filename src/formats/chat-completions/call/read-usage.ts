import { type Usage, usageOf } from '../../../conversation/event.ts'
import type { ChatReply } from '../wire.ts'

const count = (value: unknown) => (typeof value === 'number' && value > 0 ? value : 0)

export function readUsage(reply: ChatReply): Usage | undefined {
  const usage = reply.usage ?? reply.x_groq?.usage
  if (!usage) return undefined
  const inputTokens = count(usage.prompt_tokens)
  return usageOf({
    inputTokens,
    // Gemini counts its thinking in the total alone.
    outputTokens: Math.max(count(usage.completion_tokens), count(usage.total_tokens) - inputTokens),
    cacheReadTokens: count(usage.prompt_tokens_details?.cached_tokens),
    cacheWriteTokens: count(usage.prompt_tokens_details?.cache_write_tokens),
    reasoningTokens: count(usage.completion_tokens_details?.reasoning_tokens),
  })
}
