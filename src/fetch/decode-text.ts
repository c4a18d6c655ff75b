import { isUtf8 } from 'node:buffer'
import { DoornoteError } from '../conversation/error.ts'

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
 * Bytes as text: UTF-8, or what a BOM, `charset` or the markup declares. Fails with `page_unreadable` rather than give
 * garbled text.
 */
export async function decodeText(bytes: Uint8Array, options: DecodeOptions = {}): Promise<string> {
  const { text, doubtful } = await decodeLeniently(bytes, options)
  if (doubtful) refuseGarbled(text)
  return text
}

/** For a caller that keeps only a part of the text. If it is `doubtful`, that part must pass `refuseGarbled`. */
export async function decodeLeniently(bytes: Uint8Array, { charset = '', markup }: DecodeOptions) {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  // Text in another encoding is next to never valid UTF-8, while servers often mislabel UTF-8. The exceptions, UTF-16
  // and ISO-2022-JP, hold NUL or ESC.
  if (isUtf8(buffer) && !buffer.includes(0) && !buffer.includes(ESCAPE)) {
    return { text: buffer.toString().replace(/^\uFEFF/, ''), doubtful: false }
  }
  const maxBytes = markup ? MAX_DECLARATION_OFFSET : BOM_BYTES
  const declared = `charset=${charset} ${buffer.toString('latin1', 0, maxBytes)}`
  const defaultEncoding = CP949.test(declared) ? 'euc-kr' : 'utf-8'
  const { decodeBuffer } = await import('encoding-sniffer')
  try {
    const text = decodeBuffer(buffer, { transportLayerEncodingLabel: charset, defaultEncoding, maxBytes })
    return { text, doubtful: true }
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
