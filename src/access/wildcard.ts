/** Whether `name` fits `pattern`, where `*` stands for any text. It never backtracks, as a regular expression would. */
export function matchesWildcard(pattern: string, name: string): boolean {
  if (pattern === '*' || pattern === name) return true
  const [first = '', ...middle] = pattern.split('*')
  const last = middle.pop()
  if (last === undefined || !name.startsWith(first)) return false
  let at = first.length
  for (const part of middle) {
    const found = name.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return name.length - last.length >= at && name.endsWith(last)
}
