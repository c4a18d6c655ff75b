import { CJK, HANGUL, isDigit, LETTER, scriptOf } from '../words.ts'

/** A Korean, Chinese or Japanese character counts as this many letters. Such text often holds English terms. */
const WIDE_WORTH = 8
/** A longer text is sampled in this many places. */
const SAMPLES = 400

/** The script that a text is written in: `HANGUL`, `CJK`, or else `LETTER`. */
export function mainScriptOf(text: string): number {
  let [letters, hangul, unspaced] = [0, 0, 0]
  const step = Math.ceil(text.length / SAMPLES)
  for (let at = 0; at < text.length; at += step) {
    const code = text.charCodeAt(at)
    const script = scriptOf(code)
    // Decomposed Korean has two or three letters for each syllable.
    if (script === HANGUL || (code >= 0x1100 && code <= 0x1112)) hangul++
    else if (script === CJK) unspaced++
    else if (script === LETTER && !isDigit(code)) letters++
  }
  if (WIDE_WORTH * (hangul + unspaced) <= letters) return LETTER
  return 2 * hangul >= unspaced ? HANGUL : CJK
}
