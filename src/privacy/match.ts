/** A piece of personal data, by its string offsets in the text that was given. */
export interface PersonalDataMatch {
  /** `email`, `phone`, `rrn`, `ssn`, `card`, `account`, `secret`, or the name of an operator's pattern. */
  kind: string
  start: number
  end: number
}

/** Every match of a global pattern. `matchAll` copies the pattern first, which costs more than a scan of a query. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match)
  return matches
}

/** The span of a value at the end of a regex match, or of the whole match. */
export function toMatch(kind: string, match: RegExpExecArray, value = match[0]): PersonalDataMatch {
  const end = match.index + match[0].length
  return { kind, start: end - value.length, end }
}

/** One pattern that matches where any of these does. Long lists stay readable as several lines. */
export const anyOf = (flags: string, ...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags)
