import { passesEan, passesIsbn, passesLuhn, passesRrn } from './checksums.ts'
import { anyOf } from './match.ts'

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
  // Mobiles of the United Kingdom, and London
  /^0(?:7\d\d|20[378])\d{7}$/,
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
  // A date with its time; a span of dates with short years
  new RegExp(String.raw`^${COMPACT_DATE}[-_ ]?(?:[01]\d|2[0-3])(?:[0-5]\d){1,2}$`),
  /^\d\d([./])[01]\d\1[0-3]\d ?[-~] ?\d\d\1[01]\d\1[0-3]\d$/,
  // A decimal, an IPv4 address, a version, a round amount
  /^\+?\d+\.\d+$|^\d{1,3}(?:\.\d{1,3}){3}(?:\/\d\d?)?$|^\d{1,3}\.\d\.[\d.-]+$|^[1-9]\d{0,3}(?: ?000){2,}$|^[1-9]\d{0,2}0{5,}$/,
  // A driver's or a kernel's version, a row of decimals
  /^[1-9]\d\d\.\d{2,3}\.\d\d$|^[1-9]\d?\.\d\d?\.\d+-[\d.-]+$|^(?:\d+\.\d+ )+\d+\.\d+$/,
  // A Windows status code, a limit of 32-bit integers
  /^32212\d{5}$|^214748364[78]$|^429496729[56]$/,
  // An ISBN, a Korean patent
  /^97[89]-(?:\d+-){3}\d$|^[1-4]0-(?:19|20)\d\d-\d{7}$/,
)

/** Lottery numbers, sizes or models: `13 14 15 16`. */
const isAscendingList = (number: string) =>
  /^(?:\d\d? )+\d\d?$/.test(number) &&
  number.split(' ').every((part, i, all) => i === 0 || Number(part) > Number(all[i - 1]))

export const isIsbn = (number: string) => /^97[89](?:[- ]?\d){10}$/.test(number) && passesEan(number.replace(/\D/g, ''))

/** Of a book, or of a Korean product. */
const isBarCode = (number: string) => isIsbn(number) || (/^880\d{10}$/.test(number) && passesEan(number))

/** Dates, versions, amounts and the like: no word nearby makes them personal. */
export const isImpersonal = (number: string) => IMPERSONAL.test(number) || isAscendingList(number) || isBarCode(number)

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
export function certainKind(number: string, digits: string): string | undefined {
  if (isRrn(number, digits)) return 'rrn'
  if (isCard(number, digits)) return 'card'
  return isPhone(number, digits) ? 'phone' : undefined
}

/** A Unix timestamp from 2001 to 2033, a round amount, or a keyboard sequence. */
const COMMON_NUMBER = /^1\d{9}(?:\d{3})?$|0{4}$|^0?123456789|^9876543210|^(\d)\1+$/
const NORTH_AMERICAN = /^[2-9][0-8]\d[2-9]\d{6}$/

// One number in ten passes a check digit by chance, so these must also begin as most real ones do.
const isOldIsbn = (digits: string) => /^(?:[01]|89)/.test(digits) && passesIsbn(digits)
const isProductCode = (digits: string) =>
  /^(?:[0678]\d{11}|[04-9]\d{12})$/.test(digits) && passesEan(digits.padStart(13, '0'))
const isNearPowerOfTwo = (value: number) => Math.abs(value - 2 ** Math.round(Math.log2(value))) <= 1

/** Ten to fourteen digits in no known format. Such a number is often personal, and seldom useful in a search. */
function plainDigitsKind(digits: string): string | undefined {
  if (digits.length < 10 || digits.length > 14 || COMMON_NUMBER.test(digits)) return undefined
  if (isOldIsbn(digits) || isProductCode(digits) || isNearPowerOfTwo(Number(digits))) return undefined
  return NORTH_AMERICAN.test(digits) ? 'phone' : 'account'
}

/** The kind of a number that is personal more often than not, unless a word beside it says otherwise. */
export function likelyKind(number: string, digits: string): string | undefined {
  if (number === digits) return plainDigitsKind(digits)
  if (SSN.test(number)) return 'ssn'
  if (/^\d{6}-[1-8]\d{6}$/.test(number)) return 'rrn'
  if (digits.length >= 15 && !/\D\d{3}$/.test(number) && CARD_GROUPS.test(number)) return 'card'
  if (/^\(\d{2,4}\) ?\d{3,4}[- ]\d{3,4}$/.test(number) && !/^\((?:19|20)\d\d\)/.test(number)) return 'phone'
  // Korean banks write 11 to 14 digits in three or four groups.
  const isGrouped = /^\d{2,6}([- ])\d{2,8}\1\d{2,8}(?:\1\d{1,3})?$/.test(number)
  // With spaces it may be a row of amounts or sizes, unless one group is long.
  const isOneNumber = !number.includes(' ') || /\d{5}/.test(number)
  return isGrouped && isOneNumber && digits.length >= 11 && digits.length <= 14 ? 'account' : undefined
}
