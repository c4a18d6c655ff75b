/** Whether `text` starts as a pattern does, given the pattern cut at each `*`. It never backtracks. */
export function startsLike(text: string, [first = '', ...rest]: readonly string[]): boolean {
  if (!text.startsWith(first)) return false
  let at = first.length
  for (const piece of rest) {
    at = text.indexOf(piece, at)
    if (at < 0) return false
    at += piece.length
  }
  return true
}

/** Appended to both a pattern and a name, it turns a prefix match into a full match. */
const END = '\0'

/** Whether the whole of `name` fits `pattern`, where `*` stands for any text. */
export function matchesWildcard(pattern: string, name: string): boolean {
  return !name.includes(END) && startsLike(name + END, (pattern + END).split('*'))
}

/** `written` with its `*` replaced by the text that the pattern's `*` matched in `name`. */
export function fillWildcard(written: string, pattern: string, name: string): string {
  const after = pattern.length - 1 - pattern.lastIndexOf('*')
  return written.replace('*', () => name.slice(pattern.indexOf('*'), name.length - after))
}

/** The pattern for `name`: an exact match, or else the longest that matches. */
export function bestPattern(patterns: readonly string[], name: string): string | undefined {
  if (patterns.includes(name)) return name
  return patterns.filter((pattern) => matchesWildcard(pattern, name)).sort((a, b) => b.length - a.length)[0]
}
