import type { ReasoningSettings } from '../../core/request.ts'

/** In both of OpenAI's formats, an effort also switches thinking on or off. */
export function readEffort(effort: string | null | undefined): ReasoningSettings | undefined {
  return effort ? { mode: effort === 'none' ? 'off' : 'on', effort } : undefined
}
