import { format, isDateFormat, isValidFormat } from 'numfmt'

const ISO_DATE = 'yyyy-mm-dd'
const KOREAN_DATE = 'yyyy"년" mm"월" dd"일"'
/** The days from the start of Excel's 1900 calendar to that of its 1904 calendar. */
const DAYS_TO_1904 = 1462

/**
 * The formats that a file names by number alone. Excel shows 14 and 22 in the reader's own order of day and month, so
 * they are written in the ISO order. Those from 27 to 36 and from 50 to 58 are as Korean Excel shows them.
 */
const BUILT_IN = new Map(
  (
    [
      ['0', 1],
      ['0.00', 2],
      ['#,##0', 3],
      ['#,##0.00', 4],
      ['#,##0;(#,##0)', 5, 6, 37, 38],
      ['#,##0.00;(#,##0.00)', 7, 8, 39, 40],
      ['0%', 9],
      ['0.00%', 10],
      ['0.00E+00', 11],
      ['# ?/?', 12],
      ['# ??/??', 13],
      [ISO_DATE, 14, 30, 34, 35, 52, 53, 55, 56],
      ['d-mmm-yy', 15],
      ['d-mmm', 16],
      ['mmm-yy', 17],
      ['h:mm AM/PM', 18],
      ['h:mm:ss AM/PM', 19],
      ['h:mm', 20],
      ['h:mm:ss', 21],
      [`${ISO_DATE} h:mm`, 22],
      ['yyyy"年" mm"月" dd"日"', 27, 36, 50, 57],
      ['mm-dd', 28, 29, 51, 54, 58],
      [KOREAN_DATE, 31],
      ['h"시" mm"분"', 32],
      ['h"시" mm"분" ss"초"', 33],
      ['#,##0;-#,##0;"-"', 41, 42],
      ['#,##0.00;-#,##0.00;"-"', 43, 44],
      ['mm:ss', 45],
      ['[h]:mm:ss', 46],
      ['mm:ss.0', 47],
      ['##0.0E+0', 48],
      ['@', 49],
    ] satisfies [string, ...number[]][]
  ).flatMap(([pattern, ...ids]) => ids.map((id) => [id, pattern] as const)),
)

export const builtInFormat = (id: number) => BUILT_IN.get(id) ?? 'General'

/** A value as a sheet shows it under a number format. */
export function formatCell(value: number | string, pattern = 'General', from1904 = false): string {
  const isPlain = pattern === 'General' || pattern === '@' || !isValidFormat(pattern)
  // A narrow column would round the number, or show an account number as 1.23E+12. All of Excel's 15 digits are kept.
  if (isPlain) return typeof value === 'string' ? value : String(Number(value.toPrecision(15)))
  const isDate = typeof value === 'number' && from1904 && isDateFormat(pattern) && /[yd]/i.test(pattern)
  // "aaa" is the weekday of East Asian Excel.
  const locale = /aaa/.test(pattern) ? 'ko' : 'en'
  const text = format(pattern, isDate ? value + DAYS_TO_1904 : value, { nbsp: false, locale, throws: false }).trim()
  return typeof value === 'number' ? withSign(text, value) : text
}

/** Some formats show a negative number by its colour alone, which text cannot. */
export const withSign = (shown: string, value: number) =>
  value < 0 && /^[\p{Sc}\\ ]*[\d., ]*[1-9][\d., ]*(%|\p{Sc}|[천만억]* ?원)?$/u.test(shown.slice(0, 40))
    ? `-${shown}`
    : shown

/** For a cell's raised text: 10⁴ must not read as 104. */
export const raiseDigits = (text: string) => text.replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(+digit))
