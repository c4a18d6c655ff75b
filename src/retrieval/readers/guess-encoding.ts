import { isAscii, isUtf8 } from 'node:buffer'

type Analyse = typeof import('chardet').analyse

const NEWLINE = 0x0a
const SAMPLE_BYTES = 16 * 1024
/** Out of 100. */
const MIN_CONFIDENCE = { multiByte: 60, repeated: 90, western: 50 }
/** What chardet gives an encoding in which the bytes are valid, and no more. */
const VALID_CONFIDENCE = 10
const MULTI_BYTE = /^(EUC-|Shift_JIS|GB18030|Big5|UTF-16)/
const WESTERN = /^(windows-1252|ISO-8859-1)$/
/** Seven letters. In fewer, Chinese passes for Korean too often. */
const MIN_KOREAN_BYTES = 14
const REPEATS = 20

const isHigh = (byte: number) => byte > 0x7f

/** The lines that are not ASCII, since the others tell nothing. Of a long one, the part from its first such byte. */
function sampleLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = []
  for (let at = 0, size = 0; at < bytes.length && size < SAMPLE_BYTES; ) {
    const line = bytes.subarray(at, bytes.indexOf(NEWLINE, at) + 1 || bytes.length)
    at += line.length
    if (isAscii(line)) continue
    const start = line.length > SAMPLE_BYTES ? Math.max(0, line.findIndex(isHigh) - 1) : 0
    lines.push(line.subarray(start, start + SAMPLE_BYTES))
    size += line.length - start
  }
  return lines
}

const multiByteMatches = (analyse: Analyse, sample: Buffer) =>
  analyse(sample).filter(({ name }) => MULTI_BYTE.test(name))

function guessMultiByte(analyse: Analyse, sample: Buffer): string | undefined {
  const [best, second] = multiByteMatches(analyse, sample)
  const isSure = best && best.confidence >= MIN_CONFIDENCE.multiByte && best.confidence !== second?.confidence
  return isSure ? best.name : undefined
}

/** chardet does not judge ten letters or fewer, so it is shown them several times. No other encoding may score. */
function guessShortKorean(analyse: Analyse, sample: Buffer): string | undefined {
  if (sample.filter(isHigh).length < MIN_KOREAN_BYTES) return undefined
  const [best, second] = multiByteMatches(analyse, Buffer.alloc(sample.length * REPEATS, sample))
  const isSure = best?.name === 'EUC-KR' && best.confidence >= MIN_CONFIDENCE.repeated
  return isSure && (second?.confidence ?? 0) <= VALID_CONFIDENCE ? best.name : undefined
}

/**
 * Any bytes are valid in a single-byte encoding, so its score only tells the language of the ASCII around them. English
 * with a Korean name in it would pass, were it not that Western accents and signs mostly stand alone.
 */
function guessWestern(analyse: Analyse, sample: Buffer): string | undefined {
  const text = sample.toString('latin1')
  const alone = text.match(/(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])/g)?.length ?? 0
  // A capital inside a word is how the quotes and accents of Mac Roman would come out.
  const isGarbled = /[\x80-\xff]{4}|[a-z][\x8e\xc0-\xd6\xd8-\xde]/.test(text)
  if (isGarbled || alone < 0.6 * sample.filter(isHigh).length) return undefined
  const [best, second] = analyse(sample)
  const isSure = best && best.confidence >= Math.max(MIN_CONFIDENCE.western, 1.5 * (second?.confidence ?? 0))
  return isSure && WESTERN.test(best.name) ? 'windows-1252' : undefined
}

/** chardet's guess, where it is sure. */
export async function guessEncoding(bytes: Buffer): Promise<string | undefined> {
  const { analyse } = await import('chardet')
  const head = bytes.subarray(0, SAMPLE_BYTES)
  if (head.includes(0)) return guessMultiByte(analyse, head)
  const lines = sampleLines(bytes)
  // A file that starts as UTF-8 and goes on in another encoding has no one right reading.
  if (isUtf8(lines[0] ?? bytes)) return undefined
  const sample = Buffer.concat(lines)
  const hasUtf8 = lines.some((line) => isUtf8(line))
  return (
    guessMultiByte(analyse, sample) ??
    (hasUtf8 ? undefined : (guessShortKorean(analyse, sample) ?? guessWestern(analyse, sample)))
  )
}
