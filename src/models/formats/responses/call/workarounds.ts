import { isObject } from '../../../../core/json.ts'
import { type BodyTransform, type Workaround, without } from '../../adapt-request.ts'
import { ENCRYPTED_REASONING, SEARCH_RESULTS } from '../wire.ts'

const withoutInclude =
  (entry: string): BodyTransform =>
  (body) =>
    Array.isArray(body.include) && body.include.includes(entry)
      ? { ...body, include: body.include.filter((other) => other !== entry) }
      : body

const withoutSummary: BodyTransform = (body) =>
  isObject(body.reasoning) && body.reasoning.summary ? { ...body, reasoning: without('summary')(body.reasoning) } : body

/** For fields that we add ourselves. */
export const WORKAROUNDS: readonly Workaround[] = [
  [/web_search_call\.results/, withoutInclude(SEARCH_RESULTS)],
  [/encrypted.content.{0,20}not supported/i, withoutInclude(ENCRYPTED_REASONING)],
  [/\binclude\b/, without('include')],
]

/** For a request translated from another format. None of these changes the request's meaning. */
export const TRANSLATION_WORKAROUNDS: readonly Workaround[] = [
  ...WORKAROUNDS,
  [/reasoning[. ]summar/i, withoutSummary],
  [/unsupported.*temperature/i, without('temperature')],
  [/unsupported.*top_p/i, without('top_p')],
  [/max_output_tokens.{0,60}(too large|above maximum|at most|exceed)/i, without('max_output_tokens')],
]
