/** The part of `name` that the `*` of `pattern` stands for, or undefined when they do not match. */
export function matchWildcard(pattern: string, name: string): string | undefined {
  const star = pattern.indexOf('*')
  const [before, after] = [pattern.slice(0, star), pattern.slice(star + 1)]
  const matches = star >= 0 && name.length >= pattern.length - 1 && name.startsWith(before) && name.endsWith(after)
  return matches ? name.slice(star, name.length - after.length) : undefined
}
