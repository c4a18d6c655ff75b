import { findEmails } from './emails.ts'
import { fold } from './fold.ts'
import { findKeys } from './keys.ts'
import type { PersonalDataMatch } from './match.ts'
import { findNamedSecrets } from './named-secrets.ts'
import { findNearbySecrets } from './nearby-secrets.ts'
import { findNumbers } from './numbers.ts'

export type { PersonalDataMatch }

export interface MaskOptions {
  /** More kinds of personal data: a name and a pattern for each. */
  patterns?: Record<string, RegExp>
}

export interface Masked {
  /** The text with `[kind]` in the place of each value. */
  text: string
  /** In order and never overlapping, with offsets into the text that was given. */
  found: PersonalDataMatch[]
}

const FINDERS = [findNamedSecrets, findNearbySecrets, findKeys, findEmails, findNumbers]

function findByPatterns(text: string, patterns: Record<string, RegExp> = {}): PersonalDataMatch[] {
  return Object.entries(patterns).flatMap(([kind, { source, flags }]) =>
    [...text.matchAll(new RegExp(source, `${flags.replace(/[gy]/g, '')}g`))]
      .filter(([value]) => value)
      .map(({ 0: value, index }) => ({ kind, start: index, end: index + value.length })),
  )
}

/** Merges overlapping matches. The one that starts first gives the kind. */
function merge(matches: PersonalDataMatch[]): PersonalDataMatch[] {
  const merged: PersonalDataMatch[] = []
  for (const item of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1)
    if (last && item.start < last.end) last.end = Math.max(last.end, item.end)
    else merged.push(item)
  }
  return merged
}

/**
 * Masks e-mail addresses, phone, resident registration, card and account numbers, and keys and passwords. Names and
 * street addresses are not caught.
 *
 * @example
 * maskPersonalData('010-1234-5678 누구 번호')
 * // { text: '[phone] 누구 번호', found: [{ kind: 'phone', start: 0, end: 13 }] }
 */
export function maskPersonalData(text: string, { patterns }: MaskOptions = {}): Masked {
  const { text: plain, startOf, endOf } = fold(text)
  const inPlain = findByPatterns(plain, patterns).concat(...FINDERS.map((find) => find(plain)))
  const matches = inPlain.map(({ kind, start, end }) => ({ kind, start: startOf(start), end: endOf(end) }))
  // An operator's pattern may name a character that folding changes.
  const found = merge(plain === text ? matches : matches.concat(findByPatterns(text, patterns)))
  let masked = ''
  let at = 0
  for (const { kind, start, end } of found) {
    masked += `${text.slice(at, start)}[${kind}]`
    at = end
  }
  return { text: masked + text.slice(at), found }
}
