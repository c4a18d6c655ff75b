import { DoornoteError } from '../../../../core/error.ts'
import { isObject, type JsonObject } from '../../../../core/json.ts'
import { ENCRYPTED_REASONING, SEARCH_RESULTS } from '../wire.ts'

/** A refusal's words, and what to leave out for it: a field, or one key or entry of that field. */
type Repair = [refusal: RegExp, field: string, inner?: string]

/** For what we add by ourselves. */
const OWN: readonly Repair[] = [
  [/web_search_call\.results/, 'include', SEARCH_RESULTS],
  [/encrypted.content.{0,20}not supported/i, 'include', ENCRYPTED_REASONING],
  [/\binclude\b/, 'include'],
]

/** For what a client of another format set, not knowing which model would answer. None changes the request's meaning. */
const TRANSLATED: readonly Repair[] = [
  ...OWN,
  [/reasoning[. ]summar/i, 'reasoning', 'summary'],
  [/reasoning[._]effort|'reasoning'|does not support thinking/i, 'reasoning'],
  [/unsupported.*temperature/i, 'temperature'],
  [/unsupported.*top_p/i, 'top_p'],
  [/max_output_tokens.{0,60}(too large|above maximum|at most|exceed)/i, 'max_output_tokens'],
]

/** The body as it may be sent again after this failure, if there is such a body. */
export function repaired(body: JsonObject, error: unknown, isTranslated: boolean): JsonObject | undefined {
  if (!(error instanceof DoornoteError) || error.code !== 'upstream_refused' || error.status !== 400) return undefined
  for (const [refusal, field, inner] of isTranslated ? TRANSLATED : OWN) {
    const value = body[field]
    if (value === undefined || !refusal.test(`${error.message} ${error.param}`)) continue
    if (!inner) return { ...body, [field]: undefined }
    if (isObject(value) && value[inner]) return { ...body, [field]: { ...value, [inner]: undefined } }
    if (Array.isArray(value) && value.includes(inner)) {
      return { ...body, [field]: value.filter((entry) => entry !== inner) }
    }
  }
  return undefined
}
