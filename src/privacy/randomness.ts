const classOf = (character: string) => (character <= '9' ? 0 : character <= 'Z' ? 1 : 2)

/** The share of a token's letters and digits that differ in class from the one before. Words rarely do. */
export function classChangeRate(token: string): number {
  let changes = 0
  let length = 0
  for (const part of token.split(/[^a-z\d]+/i)) {
    length += part.length
    for (let i = 1; i < part.length; i++) {
      const before = classOf(part.charAt(i - 1))
      const now = classOf(part.charAt(i))
      if (before !== now && !(before === 1 && now === 2)) changes++
    }
  }
  return changes / length
}

export const hasBothCases = (value: string) => /[a-z]/.test(value) && /[A-Z]/.test(value)
export const hasLongPart = (value: string) => /[a-z\d]{12}/i.test(value)
/** Base64 in an address escapes three characters. Any other escape marks encoded words. */
export const isEncodedText = (value: string) => /%(?!2B|2F|3D)/i.test(value)

export function looksGenerated(value: string): boolean {
  if (!hasLongPart(value)) return classChangeRate(value) >= 0.2
  // A name in camel case has few capitals; random letters have about half.
  const capitals = value.replace(/[^A-Z]/g, '').length / value.length
  return (capitals >= 0.3 && hasBothCases(value)) || classChangeRate(value) >= (/\d/.test(value) ? 0.12 : 0.19)
}
