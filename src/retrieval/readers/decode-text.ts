import { isAscii, isUtf8 } from 'node:buffer'
import { DoornoteError } from '../../core/error.ts'
import { decodeUtf8 } from '../../core/utf8.ts'

export interface DecodeOptions {
  /** The charset of a `Content-Type` header. */
  charset?: string | undefined
  /** HTML or XML, which can declare its own charset. */
  markup?: boolean | undefined
  /** Set where the bytes were cut short, so that they may end inside a character. */
  cutBy?: string | undefined
}

const MAX_DECLARATION_OFFSET = 64 * 1024
const BOM_BYTES = 3
const ESCAPE = 0x1b
const NEWLINE = 0x0a
/** Korean sites use these names, which the WHATWG list lacks. */
const CP949 =
  /charset\s*=\s*["']?(x-)?(cp|ms|windows)-?949|(charset|encoding)\s*=\s*["']?euc_?kr|encoding=["'](cp|ms)949/i
/** A rightly declared encoding with a few broken characters stays far below this share; a wrong one is far above. */
const MAX_BROKEN_SHARE = 0.1
const SAMPLE_BYTES = 16 * 1024
/** Out of 100. */
const MIN_CONFIDENCE = 60
/** Any bytes are valid in a single-byte encoding, so its score only tells the language of the ASCII around them. */
const MULTI_BYTE = /^(EUC-|Shift_JIS|GB18030|Big5|UTF-16)/

/**
 * Decodes valid UTF-8, whatever its label: servers often mislabel it, and other encodings are almost never valid UTF-8.
 * The exceptions, UTF-16 and ISO-2022-JP, contain NUL or ESC.
 */
function plainUtf8(bytes: Buffer): string | undefined {
  if (!isUtf8(bytes) || bytes.includes(0) || bytes.includes(ESCAPE)) return undefined
  return decodeUtf8(bytes).replace(/^\uFEFF/, '')
}

/** chardet's guess, where it is sure. It is shown the lines that are not ASCII, since the others tell it nothing. */
async function guessEncoding(bytes: Buffer): Promise<string | undefined> {
  const lines: Buffer[] = []
  for (let at = 0, size = 0; at < bytes.length && size < SAMPLE_BYTES; ) {
    const line = bytes.subarray(at, bytes.indexOf(NEWLINE, at) + 1 || bytes.length)
    at += line.length
    if (isAscii(line)) continue
    const start = Math.max(0, line.findIndex((byte) => byte > 0x7f) - 1)
    lines.push(line.subarray(start, start + SAMPLE_BYTES))
    size += line.length - start
  }
  const hasNul = bytes.subarray(0, SAMPLE_BYTES).includes(0)
  // A file that starts as UTF-8 and goes on in another encoding has no one right reading.
  if (!hasNul && isUtf8(lines[0] ?? bytes)) return undefined
  const { analyse } = await import('chardet')
  const matches = analyse(hasNul ? bytes.subarray(0, SAMPLE_BYTES) : Buffer.concat(lines))
  const [best, second] = matches.filter(({ name }) => MULTI_BYTE.test(name))
  return best && best.confidence >= MIN_CONFIDENCE && best.confidence !== second?.confidence ? best.name : undefined
}

function refuseGarbled(text: string, maxBrokenShare: number): void {
  let broken = 0
  let beyondAscii = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code > 0 && code < 0x80) continue
    beyondAscii++
    if (code === 0 || code === 0xfffd) broken++
  }
  if (broken <= beyondAscii * maxBrokenShare) return
  throw new DoornoteError(
    'page_unreadable',
    'The text is not all UTF-8, and its character encoding is mixed, declared wrongly, or cannot be told for sure. ' +
      'It needs a right charset, or to be saved as UTF-8.',
  )
}

/** For a caller that keeps only a part of the text. That part must pass `check`, which throws if it is garbled. */
export async function decodeUnchecked(bytes: Buffer, { charset = '', markup, cutBy }: DecodeOptions) {
  const utf8 = plainUtf8(bytes)
  if (utf8 !== undefined) return { text: utf8, check: (_part: string) => {} }
  // Loading the encoding tables takes as long as reading several pages.
  const [{ decodeBuffer }, { ResultType, Sniffer }] = await Promise.all([
    import('encoding-sniffer'),
    import('encoding-sniffer/sniffer'),
  ])
  const options = { transportLayerEncodingLabel: charset, maxBytes: markup ? MAX_DECLARATION_OFFSET : BOM_BYTES }
  const sniffer = new Sniffer(options)
  sniffer.write(bytes)
  const namesCp949 = CP949.test(`charset=${charset} ${bytes.toString('latin1', 0, options.maxBytes)}`)
  const isSilent = sniffer.resultType === ResultType.DEFAULT && !namesCp949
  const isDeclared = !isSilent && sniffer.resultType !== ResultType.BOM
  const defaultEncoding = namesCp949 ? 'euc-kr' : ((isSilent ? await guessEncoding(bytes) : undefined) ?? 'utf-8')
  try {
    const text = decodeBuffer(bytes, { ...options, defaultEncoding })
    const check = (part: string) => refuseGarbled(part, isDeclared ? MAX_BROKEN_SHARE : 0)
    return { text: cutBy && text.endsWith('\ufffd') ? text.slice(0, -1) : text, check }
  } catch (cause) {
    throw new DoornoteError('page_unreadable', 'The text declares a character encoding that is not supported.', {
      cause,
    })
  }
}

/** Decodes UTF-8, the encoding that a BOM, `charset` or the markup declares, or a sure guess. Never gives garbled text. */
export async function decodeText(bytes: Buffer, options: DecodeOptions = {}): Promise<string> {
  const { text, check } = await decodeUnchecked(bytes, options)
  check(text)
  return text
}
