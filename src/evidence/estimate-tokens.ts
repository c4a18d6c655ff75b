interface CharacterClass {
  /** Pairs of first and last character. A later class overrides an earlier one. */
  ranges: string
  /** Hundredths of a token for the first character of a run of this class, and for each one after it. */
  first: number
  next: number
}

/** Set a little above the higher of o200k and cl100k; `bench/token-estimate.ts` shows the error. */
const CLASSES = {
  rare: { ranges: '\0\uffff', first: 400, next: 300 },
  lower: { ranges: 'az', first: 70, next: 11 },
  upper: { ranges: 'AZ', first: 130, next: 45 },
  digit: { ranges: '09', first: 170, next: 34 },
  space: { ranges: '  \t\t', first: 6, next: 6 },
  newline: { ranges: '\n\n\r\r', first: 70, next: 20 },
  punctuation: { ranges: '!/:@[`{~', first: 85, next: 45 },
  typographic: { ranges: '\u00a0\u00bf\u2010\u2027\u3000\u3011\uff01\uff1f', first: 120, next: 110 },
  accented: { ranges: '\u00c0\u024f\u1e00\u1eff', first: 150, next: 120 },
  cyrillic: { ranges: '\u0400\u045f', first: 110, next: 50 },
  twoBytes: { ranges: '\u0370\u03ff\u0590\u06ff', first: 130, next: 115 },
  indic: { ranges: '\u0900\u0e7f', first: 180, next: 150 },
  kana: { ranges: '\u3041\u30ff', first: 110, next: 100 },
  han: { ranges: '\u4e00\u9fff', first: 150, next: 140 },
  hangul: { ranges: '\uac00\ud7a3', first: 160, next: 135 },
  surrogate: { ranges: '\ud800\udfff', first: 160, next: 160 },
} satisfies Record<string, CharacterClass>

const classes = Object.values(CLASSES)
const [LOWER, UPPER, SPACE] = [1, 2, 4]
const CLASS_BITS = 4
/** No character costs more than it does at the start of a text, so the parts of a text never cost less than the whole. */
const START = SPACE

const CLASS_OF = new Uint8Array(0x10000)
const COST = new Uint16Array(1 << (2 * CLASS_BITS))
for (const [index, { ranges, first, next }] of classes.entries()) {
  for (let at = 0; at < ranges.length; at += 2)
    CLASS_OF.fill(index, ranges.charCodeAt(at), ranges.charCodeAt(at + 1) + 1)
  for (let before = 0; before < classes.length; before++)
    COST[(before << CLASS_BITS) | index] = before === index ? next : first
}
COST[(UPPER << CLASS_BITS) | LOWER] = 2 * CLASSES.lower.next

/** The estimate for a part of a text, in hundredths of a token, so that sums are exact. */
export function centitokensOf(text: string, start: number, end: number): number {
  let sum = 0
  let before = START
  for (let at = start; at < end; at++) {
    const now = CLASS_OF[text.charCodeAt(at)] as number
    sum += COST[(before << CLASS_BITS) | now] as number
    before = now
  }
  return sum
}

/** About how many tokens a model counts in this text, erring high. */
export function estimateTokens(text: string): number {
  return Math.ceil(centitokensOf(text, 0, text.length) / 100)
}

/** The longest start of the text that is estimated at `maxTokens` or fewer. It never splits a surrogate pair. */
export function cutToTokens(text: string, maxTokens: number): string {
  let left = Math.floor(maxTokens) * 100
  let before = START
  for (let at = 0; at < text.length; at++) {
    const now = CLASS_OF[text.charCodeAt(at)] as number
    left -= COST[(before << CLASS_BITS) | now] as number
    if (left < 0) return text.slice(0, splitsPair(text, at) ? at - 1 : at)
    before = now
  }
  return text
}

/** Whether a cut before `at` would fall inside a surrogate pair. */
export function splitsPair(text: string, at: number): boolean {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff
}
