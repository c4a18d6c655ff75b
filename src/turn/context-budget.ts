import type { Message, Part, ServerResultPart } from '../core/message.ts'
import type { Tool } from '../core/tool.ts'
import { cutToTokens, estimateTokens } from '../evidence/estimate-tokens.ts'
import { renderSources } from '../tools/render-sources.ts'
import { selectSources } from '../tools/select-sources.ts'
import { SourceRegistry } from '../tools/source-registry.ts'
import { mapResults, resultsIn } from './history.ts'
import type { Model } from './model.ts'

/** A round's results where the model's context size is not known. */
export const UNKNOWN_WINDOW_TOKENS = 1500
const LARGE_WINDOW_TOKENS = 24_000
/** New results get this much even in a full context; older ones are shortened. */
const MIN_ROUND_TOKENS = 400
/** What one round may take of the room left, when more rounds may follow. */
const ROUND_SHARE = 0.6
const ANSWER_TOKENS = 2048
/** Role markers and the like, which chat templates add. */
const FRAME_TOKENS = 12
const TOOL_PREAMBLE_TOKENS = 120
const MEDIA_TOKENS = 1500
const DROPPED = 'This earlier result was dropped for lack of room.'

function tokensOfPart(part: Part): number {
  switch (part.type) {
    case 'text':
    case 'reasoning':
      return estimateTokens(part.text)
    case 'tool_call':
      return FRAME_TOKENS + estimateTokens(part.name) + estimateTokens(part.arguments)
    case 'tool_result':
      return FRAME_TOKENS + sum(part.content, tokensOfPart)
    case 'server_call':
      return 2 * FRAME_TOKENS + estimateTokens(JSON.stringify(part.input))
    case 'server_result':
      return FRAME_TOKENS + estimateTokens(part.text ?? renderSources(part.sources))
    case 'foreign':
      return Math.min(MEDIA_TOKENS, estimateTokens(JSON.stringify(part.value)))
    default:
      return MEDIA_TOKENS
  }
}

function sum<T>(items: readonly T[], measure: (item: T) => number): number {
  return items.reduce((total, item) => total + measure(item), 0)
}

/** About how many tokens a prompt takes. It errs high. */
export function estimatePrompt(messages: readonly Message[], tools: readonly Tool[]): number {
  const forTools = tools.length > 0 ? TOOL_PREAMBLE_TOKENS + estimateTokens(JSON.stringify(tools)) : 0
  return forTools + sum(messages, ({ parts }) => FRAME_TOKENS + sum(parts, tokensOfPart))
}

/** Keeps a turn's prompts inside the model's context, with room for the answer. */
export class ContextBudget {
  readonly #model: Pick<Model, 'contextWindow'>
  readonly #tools: readonly Tool[]
  readonly #maxOutputTokens: number
  readonly #question: string
  /** Set once the upstream has reported an overflow. */
  #resultCap = Number.POSITIVE_INFINITY

  constructor(
    model: Pick<Model, 'contextWindow'>,
    tools: readonly Tool[],
    question: string,
    maxOutputTokens = ANSWER_TOKENS,
  ) {
    this.#model = model
    this.#tools = tools
    this.#question = question
    this.#maxOutputTokens = maxOutputTokens
  }

  get #window() {
    return this.#model.contextWindow
  }

  get #answerTokens() {
    return Math.min(this.#maxOutputTokens, ANSWER_TOKENS, typeof this.#window === 'number' ? this.#window / 4 : 0)
  }

  /** The tokens that the results of the next calls may take. */
  forResults(messages: readonly Message[], isLast: boolean): number {
    if (typeof this.#window !== 'number') return this.#window ? LARGE_WINDOW_TOKENS : UNKNOWN_WINDOW_TOKENS
    return Math.max(MIN_ROUND_TOKENS, Math.floor(this.#room(this.#window, messages) * (isLast ? 1 : ROUND_SHARE)))
  }

  /** The messages with their results cut down, oldest first, if they do not fit. */
  fit(messages: readonly Message[]): readonly Message[] {
    if (typeof this.#window !== 'number' && this.#resultCap === Number.POSITIVE_INFINITY) return messages
    const results = resultsIn(messages)
    if (results.length === 0) return messages
    const taken = sum(results, tokensOfPart)
    const room = typeof this.#window === 'number' ? this.#room(this.#window, messages) : 0
    let left = Math.min(this.#resultCap, Math.max(MIN_ROUND_TOKENS, taken + room))
    if (taken <= left) return messages

    left -= results.length * (FRAME_TOKENS + estimateTokens(DROPPED))
    const texts = new Map<ServerResultPart, string>()
    for (const result of results.toReversed()) {
      const text = tokensOfPart(result) <= left ? (result.text ?? '') : this.#shorten(result, left)
      left -= estimateTokens(text)
      texts.set(result, text)
    }
    return mapResults(messages, (result) => ({ ...result, text: texts.get(result) || DROPPED }))
  }

  /** Makes the next prompts much smaller. False when that was tried already, or there is nothing of ours to cut. */
  shrink(messages: readonly Message[]): boolean {
    const taken = sum(resultsIn(this.fit(messages)), tokensOfPart)
    if (taken === 0 || this.#resultCap < Number.POSITIVE_INFINITY) return false
    // The results may have been sized for a larger model, before this fallback took over.
    this.#resultCap = this.#window ? taken / 3 : Math.min(taken / 3, UNKNOWN_WINDOW_TOKENS)
    return true
  }

  /** Clients ask for more output than a small model's whole context, which some servers refuse. */
  outputLimit(asked: number, messages: readonly Message[]): number {
    if (typeof this.#window !== 'number' || asked <= this.#answerTokens) return asked
    return Math.floor(Math.min(asked, this.#answerTokens + Math.max(0, this.#room(this.#window, messages))))
  }

  #room(window: number, messages: readonly Message[]): number {
    return window - this.#answerTokens - estimatePrompt(messages, this.#tools)
  }

  #shorten({ tool, sources, text = '' }: ServerResultPart, maxTokens: number): string {
    if (maxTokens < 4 * FRAME_TOKENS) return ''
    if (sources.length === 0 || tool === 'filter_sources') return cutToTokens(text, maxTokens)
    const registry = new SourceRegistry()
    for (const source of sources) registry.add({ ...source, passages: [] })
    const findings = sources.map((source) => ({
      ...source,
      text: source.passages.map(({ text }) => text).join('\n\n'),
    }))
    return renderSources(selectSources(findings, { query: this.#question, question: '', maxTokens, registry }))
  }
}
