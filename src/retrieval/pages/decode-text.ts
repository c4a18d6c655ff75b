import { decodeBuffer } from 'encoding-sniffer'
import { DoornoteError } from '../../core/error.ts'
import { plainUtf8 } from './plain-utf8.ts'

export interface DecodeOptions {
  /** The charset of a `Content-Type` header. */
  charset?: string | undefined
  /** HTML or XML, which can declare its own charset. */
  markup?: boolean | undefined
}

const MAX_DECLARATION_OFFSET = 64 * 1024
const BOM_BYTES = 3
/** Korean sites use these names, which the WHATWG list lacks. */
const CP949 = /charset\s*=\s*["']?(x-)?(cp|ms|windows)-?949|charset\s*=\s*["']?euc_?kr/i
/** A right encoding with a few broken characters stays far below this share; a wrong one is far above. */
const MAX_BROKEN_SHARE = 0.1

/**
 * Bytes as text: UTF-8, or what a BOM, `charset` or the markup declares. Fails with `page_unreadable` rather than give
 * garbled text.
 */
export function decodeText(bytes: Uint8Array, options: DecodeOptions = {}): string {
  const utf8 = plainUtf8(bytes)
  if (utf8 !== undefined) return utf8
  const text = decodeAsDeclared(bytes, options)
  refuseGarbled(text)
  return text
}

/** For a caller that keeps only a part of the text. That part must pass `refuseGarbled`. */
export function decodeAsDeclared(bytes: Uint8Array, { charset = '', markup }: DecodeOptions): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  const maxBytes = markup ? MAX_DECLARATION_OFFSET : BOM_BYTES
  const declared = `charset=${charset} ${buffer.toString('latin1', 0, maxBytes)}`
  const defaultEncoding = CP949.test(declared) ? 'euc-kr' : 'utf-8'
  try {
    return decodeBuffer(buffer, { transportLayerEncodingLabel: charset, defaultEncoding, maxBytes })
  } catch (cause) {
    throw new DoornoteError('page_unreadable', 'The text declares a character encoding that is not supported.', {
      cause,
    })
  }
}

export function refuseGarbled(text: string): void {
  let broken = 0
  let beyondAscii = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code > 0 && code < 0x80) continue
    beyondAscii++
    if (code === 0 || code === 0xfffd) broken++
  }
  if (broken > beyondAscii * MAX_BROKEN_SHARE) {
    throw new DoornoteError(
      'page_unreadable',
      'The text is not UTF-8, and its character encoding (such as EUC-KR) is not declared, or declared wrongly. ' +
        'It needs a right charset, or to be saved as UTF-8.',
    )
  }
}
