import { readNumeral } from './numerals.ts'

const DENOMINATORS: Record<string, number> = { half: 2, third: 3, quarter: 4, fourth: 4, fifth: 5, tenth: 10 }
const PART = '(?:third|quarter|fourth|fifth|tenth)'

/** The source of a pattern for a fraction in words. "A third man" and "the first half of May" are none. */
export const FRACTION = [
  String.raw`(?<!(?:first|last|past|next) )\b(?:two|three|four|nine)[ -]${PART}s(?:(?<!quarters)\b|(?= of))`,
  String.raw`\b(?:a|one)[ -]${PART}(?= of (?!a ))`,
  String.raw`(?<!(?:first|second|last|latter|other|upper|lower|ern|1st|2nd) )\bhalf(?= of | the )`,
  String.raw`\d{1,3} ?분의 ?\d{1,3}(?![\d.])`,
  '절반',
].join('|')

/** A match of `FRACTION` in percent. */
export function percentOf(fraction: string): number {
  const [first = '', second] = fraction.replace(/s$/, '').split(/ ?분의 ?|[ -]/)
  if (second === undefined) return 50
  if (/^\d/.test(first)) return (100 * Number(second)) / Number(first)
  return (100 * (first === 'a' ? 1 : readNumeral(first).amount)) / (DENOMINATORS[second] ?? 1)
}
