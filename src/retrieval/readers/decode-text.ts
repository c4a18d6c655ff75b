import { isUtf8 } from 'node:buffer'
import { DoornoteError } from '../../core/error.ts'

export interface DecodeOptions {
  /** The charset of a `Content-Type` header. */
  charset?: string | undefined
  /** HTML or XML, which can declare its own charset. */
  markup?: boolean | undefined
}

const MAX_DECLARATION_OFFSET = 64 * 1024
const BOM_BYTES = 3
const ESCAPE = 0x1b
/** Korean sites use these names, which the WHATWG list lacks. */
const CP949 = /charset\s*=\s*["']?(x-)?(cp|ms|windows)-?949|charset\s*=\s*["']?euc_?kr/i
/** A right encoding with a few broken characters stays far below this share; a wrong one is far above. */
const MAX_BROKEN_SHARE = 0.1

/**
 * Decodes valid UTF-8, whatever its label: servers often mislabel it, and other encodings are almost never valid UTF-8.
 * The exceptions, UTF-16 and ISO-2022-JP, contain NUL or ESC.
 */
export function plainUtf8(bytes: Buffer): string | undefined {
  if (!isUtf8(bytes) || bytes.includes(0) || bytes.includes(ESCAPE)) return undefined
  return bytes.toString().replace(/^\uFEFF/, '')
}

/** Decodes UTF-8, or the encoding that a BOM, `charset` or the markup declares. Throws rather than give garbled text. */
export async function decodeText(bytes: Buffer, options: DecodeOptions = {}): Promise<string> {
  return plainUtf8(bytes) ?? refuseGarbled(await decodeAsDeclared(bytes, options))
}

/** For a caller that keeps only a part of the text. That part must pass `refuseGarbled`. */
export async function decodeAsDeclared(bytes: Buffer, { charset = '', markup }: DecodeOptions): Promise<string> {
  // Loading the encoding tables takes as long as reading several pages.
  const { decodeBuffer } = await import('encoding-sniffer')
  const maxBytes = markup ? MAX_DECLARATION_OFFSET : BOM_BYTES
  const declared = `charset=${charset} ${bytes.toString('latin1', 0, maxBytes)}`
  const defaultEncoding = CP949.test(declared) ? 'euc-kr' : 'utf-8'
  try {
    return decodeBuffer(bytes, { transportLayerEncodingLabel: charset, defaultEncoding, maxBytes })
  } catch (cause) {
    throw new DoornoteError('page_unreadable', 'The text declares a character encoding that is not supported.', {
      cause,
    })
  }
}

export function refuseGarbled(text: string): string {
  let broken = 0
  let beyondAscii = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code > 0 && code < 0x80) continue
    beyondAscii++
    if (code === 0 || code === 0xfffd) broken++
  }
  if (broken <= beyondAscii * MAX_BROKEN_SHARE) return text
  throw new DoornoteError(
    'page_unreadable',
    'The text is not UTF-8, and its character encoding (such as EUC-KR) is not declared, or declared wrongly. ' +
      'It needs a right charset, or to be saved as UTF-8.',
  )
}
