import { NUMERAL, readNumeral } from '../evidence/values/numerals.ts'
import { matchesOf } from './match.ts'

const SCALED = /\d ?(?:[십백천만억조千万萬億亿]|thousand|[mb]illion|trillion)/i
const FROM_A_DIGIT = new RegExp(String.raw`(?=\d)(?:${NUMERAL})`, 'g')
/** "10만" and "1.5 million" are too usual to tell anything. */
const PRECISE = /\d(?:\.?\d){2}|\d[^\d.]+\d/
const ROUND = /^\d0*$/

/** The amounts that are written with a scale, such as `73억 4천만` and `48.3 million`, each with its value in digits. */
export function scaledNumbersOf(text: string): { spelling: string; digits: string }[] {
  if (!SCALED.test(text)) return []
  return matchesOf(FROM_A_DIGIT, text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, '')).flatMap(([numeral]) => {
    if (!SCALED.test(numeral)) return []
    // Digits at the end may be the rest of the amount, or the next word.
    return [...new Set([numeral, numeral.replace(/ ?\d+$/, '')])].flatMap((spelling) => {
      const digits = readNumeral(spelling).amount.toFixed(0)
      return PRECISE.test(spelling) && !ROUND.test(digits) ? { spelling, digits } : []
    })
  })
}
