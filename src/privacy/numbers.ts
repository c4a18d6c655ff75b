import { passesIban } from './checksums.ts'
import { anyOf, matchesOf, type PersonalDataMatch, toMatch } from './match.ts'
import { certainKind, isImpersonal, isIsbn, likelyKind } from './number-formats.ts'
import { kindByKeyword } from './number-keywords.ts'

const MIN_DIGITS = 7
const MAX_DIGITS = 20
const MAX_CHUNKS = 7
const LONGEST_NUMBER = 32
const PREFILTER = /\d(?:\D{0,3}\d){6}|[공영]일[공영]/

const RUN = anyOf(
  'gi',
  // Digits inside a UUID, a hash or a DOI are passed over.
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{24,}\b|\b10\.\d{4,5}\/\S+/,
  /((?:\(?\+ ?|\()?\d+(?:(?:\)[-. ]?\(?|[-. ]?\(| - |- | -|\. |[-./_~·]|[ \t]{1,2})\d+)*)/,
)
/** One run of digits may hold several numbers, so it is split at spaces and slashes. */
const CHUNK = /[^\s/]+/g
const EXTENSION = /^ ?(?:x|ext\.? ?|내선 ?)\d{1,6}/i
const LABEL_BEFORE = /(?:^|[^a-z\d])(?:tel|phone|mobile|cell|call|hp|ph|fax|no|card|acct|account|rrn|ssn)$/i
const AMOUNT_BEFORE = /(?:[$€£¥₩]|\b(?:usd|krw|eur)) ?$|(?:^|\s)-$|\d,$/i
const AMOUNT_AFTER =
  /^(?:,\d{3}|%| ?(?:원(?![가-힣]{2})|만 ?원|달러|(?:won|dollars?|usd|krw|eur|bytes?|ms)\b)|[명개건년])/i

const IBAN = /(?<![a-z\d])[a-z]{2}\d\d(?:[ -]?[a-z\d]{4}){2,7}(?:[ -]?[a-z\d]{1,3})?(?![a-z\d])/gi
const UUID_START = /^[\da-f]{8}-[\da-f]{4}-/i
const SHORTEST_IBAN = 15
const SPOKEN_PHONE = /[공영]일[공영](?:[-. ]{0,3}[공영일이삼사오육륙칠팔구\d]){8}/g

type Span = Pick<PersonalDataMatch, 'start' | 'end'>

const digitsOf = (number: string) => number.replace(/\D/g, '')

/** Whether the number is part of an identifier, such as `KB5068898`. */
function isInName(text: string, { start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - 9), start)
  const after = text.slice(end, end + 12)
  if (/[a-z]$/i.test(before) && /\d/.test(text.charAt(start)) && !LABEL_BEFORE.test(before)) return true
  return /^[a-z]/i.test(after) && !EXTENSION.test(after)
}

function certainKindAt(text: string, span: Span): string | undefined {
  const number = text.slice(span.start, span.end)
  const digits = digitsOf(number)
  if (digits.length < MIN_DIGITS) return undefined
  if (/isbn\S{0,4} ?$/i.test(text.slice(Math.max(0, span.start - 9), span.start))) return undefined
  return number === digits && isInName(text, span) ? undefined : certainKind(number, digits)
}

function kindByContext(text: string, span: Span): string | undefined {
  const { start, end } = span
  const number = text.slice(start, end)
  const digits = digitsOf(number)
  if (digits.length < MIN_DIGITS || digits.length > MAX_DIGITS) return undefined
  if (isImpersonal(number) || isInName(text, span)) return undefined
  const before = text.slice(Math.max(0, start - 6), start)
  if (/\b[A-Z]{2,}-$/.test(before)) return undefined
  if (number === digits && (AMOUNT_BEFORE.test(before) || AMOUNT_AFTER.test(text.slice(end, end + 10))))
    return undefined
  const byKeyword = kindByKeyword(text, start, end, digits.length)
  return byKeyword === 'other' ? undefined : (byKeyword ?? likelyKind(number, digits))
}

/** Matches sequences of adjacent chunks, longest first. Returns the sequences that did not match. */
function take(chunks: Span[], kindAt: (span: Span) => string | undefined, found: PersonalDataMatch[]): Span[][] {
  const rows: Span[][] = []
  let row: Span[] = []
  let taken = 0
  chunks.forEach((chunk, i) => {
    if (chunk.start < taken) return
    const { start } = chunk
    for (const { end } of chunks.slice(i, i + MAX_CHUNKS).reverse()) {
      const kind = end - start <= LONGEST_NUMBER && kindAt({ start, end })
      if (!kind) continue
      found.push({ kind, start, end })
      taken = end
      rows.push(row)
      row = []
      return
    }
    row.push(chunk)
  })
  return [...rows, row]
}

function findInRun(text: string, { 0: run, index }: RegExpExecArray, found: PersonalDataMatch[]): void {
  const chunks = matchesOf(CHUNK, run)
    .filter(([chunk]) => chunk !== '-')
    .map((chunk) => {
      const isBracketOfProse = chunk[0].startsWith('(') && !chunk[0].includes(')')
      const start = index + chunk.index
      return { start: start + Number(isBracketOfProse), end: start + chunk[0].replace(/[-.]$/, '').length }
    })
  // Numbers with a check digit go first, or a phone number could match the start of "05 5304 2896 9949 5900".
  const checkedAt = (span: Span) => {
    const kind = certainKindAt(text, span)
    return kind === 'phone' ? undefined : kind
  }
  const rows = take(chunks, checkedAt, found).flatMap((row) => take(row, (span) => certainKindAt(text, span), found))
  for (const row of rows) {
    const span = { start: row[0]?.start ?? 0, end: row.at(-1)?.end ?? 0 }
    const kind = kindByContext(text, span)
    if (kind) found.push({ kind, ...span })
    else if (row.length > 1) {
      for (const chunk of row) {
        const kindAlone = kindByContext(text, chunk)
        if (kindAlone) found.push({ kind: kindAlone, ...chunk })
      }
    }
  }
}

/** The words after an IBAN can look like more of its groups, so it ends where the check digits hold. */
function findIban(text: string, { 0: candidate, index: start }: RegExpExecArray): PersonalDataMatch[] {
  if (UUID_START.test(candidate)) return []
  for (let end = candidate.length; end >= SHORTEST_IBAN; end = candidate.lastIndexOf(' ', end - 1)) {
    const iban = candidate.slice(0, end).replace(/[ -]/g, '')
    if (iban.length < SHORTEST_IBAN || digitsOf(iban).length < 10 || /^[\da-f]{32}$/.test(iban)) break
    if (passesIban(iban)) return [{ kind: 'account', start, end: start + end }]
  }
  const mistyped = candidate.replace(/(?: [a-z]+)+$/i, '')
  const end = start + mistyped.length
  const hasKeyword = mistyped.length >= SHORTEST_IBAN && kindByKeyword(text, start, end, SHORTEST_IBAN) === 'account'
  return hasKeyword ? [{ kind: 'account', start, end }] : []
}

/** Phone, registration, card and account numbers: by shape and check digit, or else by the words around them. */
export function findNumbers(text: string): PersonalDataMatch[] {
  if (!PREFILTER.test(text)) return []
  const found = matchesOf(IBAN, text).flatMap((match) => findIban(text, match))
  for (const match of matchesOf(SPOKEN_PHONE, text)) found.push(toMatch('phone', match))
  for (const match of matchesOf(RUN, text))
    if (match[1] && match[1].length >= MIN_DIGITS && !isIsbn(match[1])) findInRun(text, match, found)
  for (const item of found) {
    if (item.kind === 'phone') item.end += EXTENSION.exec(text.slice(item.end, item.end + 12))?.[0].length ?? 0
  }
  return found
}
