import { isAscii, isUtf8 } from 'node:buffer'
import type { IncomingMessage } from 'node:http'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { excessIn, MAX_JSON_DEPTH } from '../../core/json-excess.ts'
import { invalidField } from '../../models/formats/parse-request.ts'
import { joinChunks } from '../../runtime/http-client.ts'

export const MAX_BODY_BYTES = 64 * 1024 * 1024
export const MAX_BODY_VALUES = 1_000_000
/** What one JSON value counts for in the byte budget. An object takes far more memory than its text. */
const BYTES_PER_VALUE = 32
/** The search for escapes is a tenth of the work of passing a request through, and a small one cannot use up the budget. */
const UNSEARCHED_BYTES = 512 * 1024
const BYTE_ORDER_MARK = 0xefbbbf

/** Adds to the request's share of the byte budget, or throws. */
type Take = (bytes: number) => void

const EXCESSES = {
  depth: `is nested too deeply. The limit is ${MAX_JSON_DEPTH} levels`,
  values: `has too many values. The limit is ${MAX_BODY_VALUES} in the whole body`,
}

const bodyTooLarge = () =>
  new DoornoteError('request_too_large', `The body is larger than ${MAX_BODY_BYTES / 2 ** 20} MB.`)

/** A body of known length is admitted before any of it is read, and any other as it comes. A refused one is discarded. */
export function readBytes(request: IncomingMessage, take: Take): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const declared = Number(request.headers['content-length'] ?? 0)
    if (declared > MAX_BODY_BYTES) throw bodyTooLarge()
    take(declared)
    const chunks: Buffer[] = []
    let size = 0
    const fail = (error: unknown) => {
      request.off('data', onData).off('end', onEnd).resume()
      chunks.length = 0
      reject(error)
    }
    const onData = (chunk: Buffer) => {
      size += chunk.length
      chunks.push(chunk)
      try {
        if (size > MAX_BODY_BYTES) throw bodyTooLarge()
        if (declared === 0) take(chunk.length)
      } catch (error) {
        fail(error)
      }
    }
    const onError = () => fail(new DoornoteError('invalid_request', 'The body was cut off.'))
    const onEnd = () => {
      // The listeners would keep this promise, and so the bytes, for as long as the request is open.
      request.off('data', onData).off('end', onEnd).off('error', onError)
      const bytes = joinChunks(chunks)
      resolve(size >= 3 && bytes.readUIntBE(0, 3) === BYTE_ORDER_MARK ? bytes.subarray(3) : bytes)
    }
    request.on('data', onData).on('end', onEnd).on('error', onError)
  })
}

export function bodyText(bytes: Buffer, take: Take): string {
  const isPlain = isAscii(bytes)
  if (!isPlain && !isUtf8(bytes))
    throw new DoornoteError('invalid_request', 'The body is not UTF-8. Save or send it as UTF-8.')
  // One character outside Latin-1 makes V8 keep two bytes for each character of the string.
  if (!isPlain || (bytes.length > UNSEARCHED_BYTES && bytes.includes('\\u'))) take(bytes.length)
  return bytes.toString(isPlain ? 'latin1' : 'utf8')
}

export function parseBody(text: string, take: Take): unknown {
  const excess = excessIn(text, MAX_BODY_VALUES, (values) => take(values * BYTES_PER_VALUE))
  if (excess) throw invalidField(excess.field ?? 'body', EXCESSES[excess.kind])
  try {
    return text === '' ? undefined : JSON.parse(text)
  } catch (error) {
    throw new DoornoteError('invalid_request', `The body is not JSON: ${messageOf(error)}`)
  }
}
