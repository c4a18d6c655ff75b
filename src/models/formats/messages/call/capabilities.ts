import type { DoornoteError } from '../../../../core/error.ts'
import { isBadRequest } from '../../adapt-request.ts'
import { type ClaudeCapabilities, claudeCapabilities } from '../../claude-thinking.ts'

export interface MessagesCapabilities extends ClaudeCapabilities {
  forcedTools: boolean
  /** Accepts `system` entries among the messages. Otherwise they become user text. */
  systemEntries: boolean
}

/** Assumes support for each feature whose absence the API reports with a clear error. */
export function capabilitiesOf(model: string): MessagesCapabilities {
  const claude = claudeCapabilities(model)
  return { ...claude, systemEntries: true, forcedTools: claude.canDisableThinking }
}

const UNSUPPORTED: [pattern: RegExp, capability: Exclude<keyof MessagesCapabilities, 'maxTokens'>][] = [
  // The date in our tools' description changes at midnight, and with it the prefix that a signature is bound to.
  [/bound to a different conversation|invalid .?signature/i, 'signatures'],
  [/tool_choice/, 'forcedTools'],
  [/thinking\.type\.enabled/, 'thinkingBudget'],
  [/adaptive/i, 'adaptiveThinking'],
  [/thinking\.type\.disabled|disabl.*thinking|thinking.*cannot be disabled/i, 'canDisableThinking'],
  [/effort/i, 'effort'],
  [/top_p/, 'topP'],
  [/temperature/, 'temperature'],
  [/role.{0,20}system|system.{0,20}role/i, 'systemEntries'],
]

export function outputLimitIn(error: DoornoteError): number | undefined {
  return Number(/max_tokens: \d+ > (\d+)/.exec(error.message)?.[1]) || undefined
}

/** The capabilities without the one that this error reports as unsupported. Undefined if it reports none. */
export function reduceCapabilities(supports: MessagesCapabilities, error: DoornoteError) {
  if (!isBadRequest(error)) return undefined
  const maxTokens = outputLimitIn(error)
  if (maxTokens && maxTokens < supports.maxTokens) return { ...supports, maxTokens }
  const match = UNSUPPORTED.find(([pattern, capability]) => supports[capability] && pattern.test(error.message))
  return match && { ...supports, [match[1]]: false }
}
