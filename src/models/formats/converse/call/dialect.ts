import { DoornoteError } from '../../../../core/error.ts'
import { ALWAYS_THINKS, type ThinkingKinds } from '../../claude-thinking.ts'

/** Application profiles and provisioned models have ARNs that do not tell the family. */
export type Family = 'claude' | 'nova' | 'other' | 'unknown'

/** What one model takes. Converse has one shape for all, and each model refuses a different part of it. */
export interface Dialect extends ThinkingKinds {
  family: Family
  /** The most that `toolChoice` may ask for. */
  forces: 'tool' | 'any' | 'nothing'
  /** Where `cachePoint` blocks may stand. */
  caches: 'everywhere' | 'messages' | 'nowhere'
  /** A tool result may have a `status`, and hold images and documents. */
  richResults: boolean
  textBesideResults: boolean
  strictTools: boolean
  /** Takes a response schema in `outputConfig`. Otherwise the schema becomes a tool. */
  schemas: boolean
  system: boolean
  streamsTools: boolean
  temperature: boolean
  topP: boolean
  /** Takes the request's settings for thinking. */
  thinks: boolean
  effort: boolean
  /** Takes its earlier thinking back. */
  signatures: boolean
  maxTokens: number
}

export function familyOf(model: string): Family {
  if (model.includes('claude')) return 'claude'
  if (model.includes('amazon.nova')) return 'nova'
  return /^arn:(?!.*[:/](foundation-model|inference-profile)\/)/.test(model) ? 'unknown' : 'other'
}

/** It hopes for the best wherever a refusal will say so plainly. */
export function dialectOf(model: string): Dialect {
  const family = familyOf(model)
  const alwaysThinks = ALWAYS_THINKS.test(model)
  return {
    family,
    forces:
      alwaysThinks || model.includes('meta.llama')
        ? 'nothing'
        : model.includes('mistral.mistral-large')
          ? 'any'
          : 'tool',
    caches: family === 'other' ? 'nowhere' : family === 'nova' ? 'messages' : 'everywhere',
    richResults: family === 'claude' || family === 'nova',
    textBesideResults: true,
    strictTools: family !== 'nova',
    schemas: true,
    system: true,
    streamsTools: true,
    temperature: true,
    topP: true,
    thinks: true,
    budgets: true,
    adaptive: true,
    disables: !alwaysThinks,
    effort: true,
    signatures: true,
    maxTokens: Number.POSITIVE_INFINITY,
  }
}

const LESSONS: [refusal: RegExp, lesson: Partial<Dialect>][] = [
  [/toolChoice\.tool/, { forces: 'any' }],
  [/toolChoice|tool_choice/, { forces: 'nothing' }],
  [/cachePoint|cache_control|prompt caching/i, { caches: 'nowhere' }],
  [/conversation blocks and tool result blocks/i, { textBesideResults: false }],
  [/\bstrict\b/, { strictTools: false }],
  [/thinking\.type\.enabled/, { budgets: false }],
  [/adaptive/i, { adaptive: false }],
  [/effort/i, { effort: false }],
  [/outputConfig|output_config|structured output/i, { schemas: false }],
  [/support system messages/, { system: false }],
  [/tool use in streaming mode/, { streamsTools: false }],
  [/top_?p\b/i, { topP: false }],
  [/temperature/, { temperature: false }],
  [/signature.*thinking|thinking.*signature|different conversation|reasoningContent/i, { signatures: false }],
  [/thinking|reasoning/i, { thinks: false }],
]

/** The dialects that this refusal may call for, the likeliest first. */
export function dialectsAfter(error: unknown, dialect: Dialect): Dialect[] {
  if (!(error instanceof DoornoteError) || error.code !== 'upstream_refused' || error.status !== 400) return []
  const limit = Number(/exceeds the model limit of (\d+)/.exec(error.message)?.[1])
  if (limit < dialect.maxTokens) return [{ ...dialect, maxTokens: limit }]
  const lessons = LESSONS.filter(
    ([refusal, { forces }]) => refusal.test(error.message) && !(forces && dialect.forces === 'nothing'),
  )
  return lessons.map(([, lesson]) => ({ ...dialect, ...lesson }))
}
