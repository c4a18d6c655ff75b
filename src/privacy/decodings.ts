import { unescape as decodePercents } from 'node:querystring'
import { matchesOf } from './match.ts'

/** How many encodings may be wrapped around each other. */
const MAX_DEPTH = 3
const ENCODINGS = [
  { name: 'base64', run: /[\w+/-]{6,}/g, groupLength: 4 },
  { name: 'hex', run: /[\da-f]{8,}/gi, groupLength: 2 },
] as const
/** Bytes that were never text decode to short runs, between controls and replacement characters. */
const READABLE =
  /[\t\n\r -~\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Cyrillic}\p{sc=Latin}\p{P}\p{Sc}]{4,}/gu

/** An encoded run may follow other letters, so it is decoded from each offset within a group. */
function decodeRuns(text: string): string {
  const decoded = ENCODINGS.flatMap(({ name, run, groupLength }) =>
    matchesOf(run, text).flatMap(([match]) =>
      Array.from({ length: groupLength }, (_, offset) => Buffer.from(match.slice(offset), name).toString()),
    ),
  )
  return decoded
    .flatMap((each) => (each.match(READABLE) ?? []).filter((run) => run.length >= Math.min(8, each.length - 1)))
    .join('\n')
}

/** The text with its percent escapes decoded, then whatever it holds in base64 or hex. */
export function decodingsOf(text: string, depth = MAX_DEPTH): string[] {
  let plain = text
  for (let round = 0; round < MAX_DEPTH; round++) plain = decodePercents(plain)
  const inner = depth > 0 ? decodeRuns(plain) : ''
  return inner ? [plain, ...decodingsOf(inner, depth - 1)] : [plain]
}
