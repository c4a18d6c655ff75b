import { passesEan, passesLuhn, passesRrn } from './checksums.ts'
import { anyOf } from './finding.ts'

const RRN = /^\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?: ?[-./_] ?| {0,2})\d{7}$/
/** The seventh digit gives the century, and nobody is born far in the future. */
const RRN_CENTURY = /^(?:\d{6}[1256]|[0-3]\d{5}[3478])/
const RRN_WITHOUT_CHECK_DIGIT = /^[23]\d{5}[3478]/
const SSN = /^(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}$/

const CARD_GROUPS = /^\d{4}(\D{1,3})(?:\d{4}\1\d{4}\1(?:\d{4}\1\d{3}|\d{1,4})|\d{6}\1\d{4,5})$/
const CARD_ISSUER = /^(?:4\d{12}|3[0689]\d{12}|(?:3[47]\d\d|1800|2131)\d{11}|(?:[2-6]\d|9[45])\d{14}|[456]\d{18})$/

const MAESTRO_ISSUER = /^(?:50(?:18|20|38)|5893|63(?:04|90)|67(?:59|6[1-3]))\d{8,15}$/

const KOREAN_AREA = '(?:1[016789]|2|3[1-3]|4[1-4]|5[1-5]|6[1-4]|70|80|50\\d)'
const PHONE = anyOf(
  '',
  new RegExp(String.raw`^\(?(?:(?:00)?82\D{0,3}0?\)? ?|0)${KOREAN_AREA}\D{0,3}\d{3,4}\D{0,3}\d{4}$`),
  // North America
  /^(?:(?:00)?1[-. ]?)?(?:\(\d{3}\)[-. ]?\d{3}[-. ]?|[2-9]\d\d[-. ]\d{3}[-. ]|\d{3}-\d{3}-)\d{4}$/,
  // Mobiles of the United Kingdom
  /^07\d{9}$/,
)
const INTERNATIONAL = /^\(?\+ ?[1-9](?!\d*\.\d+$|\d?0{6,}$)|^00[1-9]\d{0,2}[-. ]/
/** Most countries dial a zero, an area code and groups of two digits or more. */
const NATIONAL = /^(?!\d{5}-\d{5}$)\(?0[1-9]\d{0,3}\)?(?:[-. /]\d{2,8}){1,4}$/
const KOREAN_SERVICE = /^(1(?:5(?:22|33|44|66|77|88|99)|6(?:00|44|61|66|70|88)|8(?:00|11|33|55|77|99)))-(\d{4})$/
const LONGEST_SPAN_OF_YEARS = 400

const YEAR = String.raw`(?:1[5-9]|20)\d\d`
const MONTH = '(?:0?[1-9]|1[0-2])'
const DAY = String.raw`(?:0?[1-9]|[12]\d|3[01])`
const COMPACT_DATE = String.raw`(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])`
const DATE = `(?:${YEAR}[-./] ?${MONTH}(?:[-./] ?${DAY})?|${DAY}[-./]${DAY}[-./]${YEAR}|${COMPACT_DATE}|${YEAR})`
const IMPERSONAL = anyOf(
  '',
  new RegExp(String.raw`^\(?${DATE}(?:\D{1,3}${DATE})*(?: \d\d?)?$`),
  // A decimal, an IPv4 address, a version, a round amount
  /^\+?\d+\.\d+$|^\d{1,3}(?:\.\d{1,3}){3}(?:\/\d\d?)?$|^\d{1,3}\.\d\.[\d.-]+$|^[1-9]\d{0,3}(?: ?000){2,}$|^[1-9]\d{0,2}0{5,}$/,
  // A kernel's version, a row of decimals
  /^[1-9]\d?\.\d\d?\.\d+-[\d.-]+$|^(?:\d+\.\d+ )+\d+\.\d+$/,
  // A Windows status code, a limit of 32-bit integers
  /^32212\d{5}$|^214748364[78]$|^429496729[56]$/,
  // An ISBN, a Korean patent
  /^97[89]-(?:\d+-){3}\d$|^[1-4]0-(?:19|20)\d\d-\d{7}$/,
)

/** Lottery numbers, sizes or models: `13 14 15 16`. */
const isRisingRow = (number: string) =>
  /^(?:\d\d? )+\d\d?$/.test(number) &&
  number.split(' ').every((part, i, all) => i === 0 || Number(part) > Number(all[i - 1]))

/** Of a book, or of a Korean product. */
const isBarCode = (number: string) => /^(?:97[89]|880)\d{10}$/.test(number) && passesEan(number)

/** Dates, versions, amounts and the like: no word nearby makes them personal. */
export const isImpersonal = (number: string) => IMPERSONAL.test(number) || isRisingRow(number) || isBarCode(number)

function isPhone(number: string, { length }: string): boolean {
  if (INTERNATIONAL.test(number)) return length >= 8 && length <= 15
  // With no zero, plus or gap, 82… is as likely any other number.
  if (PHONE.test(number)) return !/^82(?!10)\d+$/.test(number)
  if (NATIONAL.test(number)) return length >= 10 && length <= 12 && !isImpersonal(number)
  const [, first, second] = KOREAN_SERVICE.exec(number) ?? []
  const span = Number(second) - Number(first)
  return span < 0 || span > LONGEST_SPAN_OF_YEARS
}

function isRrn(number: string, digits: string): boolean {
  if (!RRN.test(number)) return false
  if (number !== digits) return true
  return RRN_CENTURY.test(digits) && (passesRrn(digits) || RRN_WITHOUT_CHECK_DIGIT.test(digits))
}

function isCard(number: string, digits: string): boolean {
  if (number === digits)
    return (CARD_ISSUER.test(digits) || MAESTRO_ISSUER.test(digits)) && passesLuhn(digits) && !passesEan(digits)
  return digits.length >= 13 && CARD_GROUPS.test(number) && passesLuhn(digits) && !isImpersonal(number)
}

/** The kind of a number whose shape or check digit is proof enough. */
export function evidentKind(number: string, digits: string): string | undefined {
  if (isRrn(number, digits)) return 'rrn'
  if (isCard(number, digits)) return 'card'
  return isPhone(number, digits) ? 'phone' : undefined
}

/** The kind of a number that is personal more often than not, unless a word beside it says otherwise. */
export function likelyKind(number: string, digits: string): string | undefined {
  if (SSN.test(number)) return 'ssn'
  if (/^\d{6}-[1-8]\d{6}$/.test(number)) return 'rrn'
  if (digits.length >= 15 && !/\D\d{3}$/.test(number) && CARD_GROUPS.test(number)) return 'card'
  if (/^\(\d{2,4}\) ?\d{3,4}[- ]\d{3,4}$/.test(number) && !/^\((?:19|20)\d\d\)/.test(number)) return 'phone'
  // Korean banks write 11 to 14 digits in three or four groups.
  const isGrouped = /^\d{2,6}(?:-\d{2,8}){2}(?:-\d{1,3})?$/.test(number)
  return isGrouped && digits.length >= 11 && digits.length <= 14 ? 'account' : undefined
}
