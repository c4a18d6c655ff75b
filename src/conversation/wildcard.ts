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

/** Put after a pattern and a name, it turns a match of the name's start into a match of the whole. */
const END = '\0'

/** Whether the whole of `name` fits `pattern`, where `*` stands for any text. */
export function matchesWildcard(pattern: string, name: string): boolean {
  return !name.includes(END) && startsLike(name + END, (pattern + END).split('*'))
}
