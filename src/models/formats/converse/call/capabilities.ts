import type { DoornoteError } from '../../../../core/error.ts'
import { isBadRequest } from '../../adapt-request.ts'
import { type ClaudeCapabilities, claudeCapabilities } from '../../claude-thinking.ts'

/** Application profiles and provisioned models have ARNs that do not tell the family. */
export type ModelFamily = 'claude' | 'nova' | 'other' | 'unknown'

/** What one model supports. Converse has one format for all models, and each rejects a different part of it. */
export interface ConverseCapabilities extends ClaudeCapabilities {
  family: ModelFamily
  /** The most that `toolChoice` may ask for. */
  toolChoice: 'tool' | 'any' | 'nothing'
  /** Where `cachePoint` blocks are allowed. */
  cachePoints: 'everywhere' | 'messages' | 'nowhere'
  /** A tool result may have a `status`, and hold images and documents. */
  richResults: boolean
  textBesideResults: boolean
  strictTools: boolean
  /** Accepts a response schema in `outputConfig`. Otherwise the schema becomes a tool. */
  responseSchema: boolean
  system: boolean
  streamsTools: boolean
  /** Accepts the request's settings for thinking. */
  thinking: boolean
}

export function familyOf(model: string): ModelFamily {
  if (model.includes('claude')) return 'claude'
  if (model.includes('amazon.nova')) return 'nova'
  return /^arn:(?!.*[:/](foundation-model|inference-profile)\/)/.test(model) ? 'unknown' : 'other'
}

/** Assumes support for each feature whose absence Bedrock reports with a clear error. */
export function capabilitiesOf(model: string): ConverseCapabilities {
  const family = familyOf(model)
  const claude = claudeCapabilities(model)
  const canForce = claude.canDisableThinking && !model.includes('meta.llama')
  return {
    ...claude,
    family,
    toolChoice: canForce ? (model.includes('mistral.mistral-large') ? 'any' : 'tool') : 'nothing',
    cachePoints: family === 'other' ? 'nowhere' : family === 'nova' ? 'messages' : 'everywhere',
    richResults: family === 'claude' || family === 'nova',
    textBesideResults: true,
    strictTools: family !== 'nova',
    responseSchema: true,
    system: true,
    streamsTools: true,
    thinking: true,
  }
}

const UNSUPPORTED: [pattern: RegExp, change: Partial<ConverseCapabilities>][] = [
  [/toolChoice\.tool/, { toolChoice: 'any' }],
  [/toolChoice|tool_choice/, { toolChoice: 'nothing' }],
  [/cachePoint|cache_control|prompt caching/i, { cachePoints: 'nowhere' }],
  [/conversation blocks and tool result blocks/i, { textBesideResults: false }],
  [/\bstrict\b/, { strictTools: false }],
  [/thinking\.type\.enabled/, { thinkingBudget: false }],
  [/adaptive/i, { adaptiveThinking: false }],
  [/effort/i, { effort: false }],
  [/outputConfig|output_config|structured output/i, { responseSchema: false }],
  [/support system messages/, { system: false }],
  [/tool use in streaming mode/, { streamsTools: false }],
  [/top_?p\b/i, { topP: false }],
  [/temperature/, { temperature: false }],
  [/signature.*thinking|thinking.*signature|different conversation|reasoningContent/i, { signatures: false }],
  [/thinking|reasoning/i, { thinking: false }],
]

export function reduceCapabilities(supports: ConverseCapabilities, error: DoornoteError): ConverseCapabilities[] {
  if (!isBadRequest(error)) return []
  const limit = Number(/exceeds the model limit of (\d+)/.exec(error.message)?.[1])
  if (limit < supports.maxTokens) return [{ ...supports, maxTokens: limit }]
  const matches = UNSUPPORTED.filter(
    ([pattern, { toolChoice }]) => pattern.test(error.message) && !(toolChoice && supports.toolChoice === 'nothing'),
  )
  return matches.map(([, change]) => ({ ...supports, ...change }))
}
