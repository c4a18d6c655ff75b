import type { ModelFacts } from '../../called-format.ts'

/** Room for thinking and an answer, where the client sets no limit. */
const USUAL_ANSWER_TOKENS = 4096
/** Coding agents ask for 32,000 tokens and seldom write a tenth of that. */
const MAX_ANSWER_TOKENS = 8192
const MIN_SIZE = 8192
const MAX_STEP = 16_384

/** Ollama loads the model again for each new size, so the sizes are few: 8,192, 16,384, and multiples of that. */
export function sizeHolding(tokens: number): number {
  return tokens <= MIN_SIZE ? MIN_SIZE : Math.ceil(tokens / MAX_STEP) * MAX_STEP
}

/** The context to ask for. Memory grows with it, so it is the current one if that will do, or the next that does. */
export function contextSizeFor(promptTokens: number, outputLimit: number | undefined, facts: ModelFacts): number {
  const { size = Number.POSITIVE_INFINITY, currentSize = 0 } = facts
  const needed = promptTokens + Math.min(outputLimit ?? USUAL_ANSWER_TOKENS, MAX_ANSWER_TOKENS)
  return Math.min(size, needed <= currentSize ? currentSize : sizeHolding(needed))
}
