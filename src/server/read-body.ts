import { isUtf8 } from 'node:buffer'
import { DoornoteError, messageOf } from '../conversation/error.ts'

export const MAX_BODY_BYTES = 64 * 1024 * 1024

export function bodyText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new DoornoteError('invalid_request', 'The body is not UTF-8. Save or send it as UTF-8.')
  const text = bytes.toString()
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text
}

export function parseBody(text: string): unknown {
  try {
    return text === '' ? undefined : JSON.parse(text)
  } catch (error) {
    throw new DoornoteError('invalid_request', `The body is not JSON: ${messageOf(error)}`)
  }
}
