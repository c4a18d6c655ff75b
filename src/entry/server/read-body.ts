import { isUtf8 } from 'node:buffer'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { excessIn, MAX_JSON_DEPTH } from '../../core/json-excess.ts'
import { invalidField } from '../../models/formats/parse-request.ts'

export const MAX_BODY_BYTES = 64 * 1024 * 1024
export const MAX_BODY_VALUES = 1_000_000

const EXCESSES = {
  depth: `is nested too deeply. The limit is ${MAX_JSON_DEPTH} levels`,
  values: `has too many values. The limit is ${MAX_BODY_VALUES} in the whole body`,
}

export function bodyText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new DoornoteError('invalid_request', 'The body is not UTF-8. Save or send it as UTF-8.')
  const text = bytes.toString()
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text
}

export function parseBody(text: string): unknown {
  const excess = excessIn(text, MAX_BODY_VALUES)
  if (excess) throw invalidField(excess.field ?? 'body', EXCESSES[excess.kind])
  try {
    return text === '' ? undefined : JSON.parse(text)
  } catch (error) {
    throw new DoornoteError('invalid_request', `The body is not JSON: ${messageOf(error)}`)
  }
}
