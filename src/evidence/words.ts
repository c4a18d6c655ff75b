/** Character classes of the word scanner. Korean, Chinese and Japanese are matched by character bigrams. */
export const GAP = 0
export const LETTER = 1
export const HANGUL = 2
export const CJK = 3

const UNFOLDED = /[^\t-\x7f가-힣一-鿿‘’“”–—·]/
/** Normalising sorts a row of combining marks in quadratic time, so it is given short runs. */
const UNFOLDED_RUNS = new RegExp(`${UNFOLDED.source}{1,512}`, 'g')
const ACCENTS_AND_INVISIBLES = /[\u0300-\u036f]|[\u00ad\u200b-\u200d\u2060\ufeff]/g
const WIDE = /[\u1100-\u11ff\u3041-\ud7a3]/
const NARROW = /[^\u1100-\u11ff\u3041-\ud7a3]+/g
const OTHER_LETTER = /[\p{L}\p{N}\p{M}]/u

const foldRun = (run: string) => run.normalize('NFKD').replace(ACCENTS_AND_INVISIBLES, '').normalize('NFC')

/** Accents dropped, Hangul composed and full-width forms made plain. Offsets are not kept. */
export function foldForms(text: string): string {
  // Normalising is slow, so only the runs that it could change go through it.
  return mayFold(text) ? text.replace(UNFOLDED_RUNS, foldRun) : text
}

/** False if `foldForms` is sure to leave the text as it is. */
export const mayFold = (text: string) => UNFOLDED.test(text)

/** `foldForms`, in lower case. */
export const foldText = (text: string) => foldForms(text).toLowerCase()

export const isDigit = (code: number) => code >= 0x30 && code <= 0x39

/** A Chinese character, which unlike a kana or a Thai letter can be a word by itself. */
export const isHan = (code: number) => code >= 0x3400 && code <= 0x9fff

export function scriptOf(code: number): number {
  if (code >= 0x80) return scriptBeyondAscii(code)
  return ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || isDigit(code) ? LETTER : GAP
}

function scriptBeyondAscii(code: number): number {
  if (code >= 0xac00 && code <= 0xd7a3) return HANGUL
  if (isHan(code)) return CJK
  if (code >= 0x3041 && code <= 0x30ff) return code === 0x30fb ? GAP : CJK
  if (code >= 0x2000 && code <= 0x3040) return GAP
  // Thai and Lao are written without spaces too.
  if (code >= 0x0e01 && code <= 0x0edf) return CJK
  return OTHER_LETTER.test(String.fromCharCode(code)) ? LETTER : GAP
}

/** Where the word that starts at `start` ends. A word keeps to one script, and `1,000` is one word. */
export function endOfWord(text: string, start: number, script: number, limit = text.length): number {
  let end = start + 1
  for (; end < limit; end++) {
    const code = text.charCodeAt(end)
    if (code >= 0x61 && code <= 0x7a && script === LETTER) continue
    if (scriptOf(code) !== script && !(code === 0x2c && separatesThousands(text, end))) break
  }
  return end
}

function separatesThousands(text: string, comma: number): boolean {
  return isDigit(text.charCodeAt(comma - 1)) && /^\d{3}(?!\d)/.test(text.slice(comma + 1, comma + 5))
}

export function forEachWord(folded: string, visit: (word: string, script: number) => void): void {
  for (let at = 0; at < folded.length; at++) {
    const script = scriptOf(folded.charCodeAt(at))
    if (script === GAP) continue
    const end = endOfWord(folded, at, script)
    visit(folded.slice(at, end), script)
    at = end - 1
  }
}

/** Whether a text is largely in Korean, Chinese or Japanese, which say in one character what English says in three. */
export function isWide(text: string): boolean {
  return WIDE.test(text) && 5 * text.replace(NARROW, '').length > text.length
}
