import { type Usage, usageOf } from '../../../core/event.ts'
import { countIn, type JsonObject } from '../../../core/json.ts'

export function readUsage(counts: JsonObject): Usage {
  const reasoningTokens = countIn(counts.thoughtsTokenCount)
  return usageOf({
    inputTokens: countIn(counts.promptTokenCount) + countIn(counts.toolUsePromptTokenCount),
    outputTokens: countIn(counts.candidatesTokenCount) + reasoningTokens,
    cacheReadTokens: countIn(counts.cachedContentTokenCount),
    reasoningTokens,
  })
}

export function writeUsage({ inputTokens, outputTokens, cacheReadTokens, reasoningTokens }: Usage): JsonObject {
  return {
    promptTokenCount: inputTokens,
    candidatesTokenCount: Math.max(0, outputTokens - reasoningTokens),
    totalTokenCount: inputTokens + outputTokens,
    cachedContentTokenCount: cacheReadTokens || undefined,
    thoughtsTokenCount: reasoningTokens || undefined,
  }
}
