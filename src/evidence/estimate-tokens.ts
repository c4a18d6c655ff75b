const costOf = (code: number) => (code < 0x80 ? 0.27 : 1.2)

/** About how many tokens a model counts in this text. */
export function estimateTokens(text: string): number {
  let tokens = 0
  for (let at = 0; at < text.length; at++) tokens += costOf(text.charCodeAt(at))
  return Math.ceil(tokens)
}

/** The longest start of the text that is estimated at `maxTokens` or fewer. */
export function cutToTokens(text: string, maxTokens: number): string {
  let tokens = 0
  for (let at = 0; at < text.length; at++) {
    tokens += costOf(text.charCodeAt(at))
    if (tokens > maxTokens) return text.slice(0, (text.charCodeAt(at) & 0xfc00) === 0xdc00 ? at - 1 : at)
  }
  return text
}
