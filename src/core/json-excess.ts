/** Far above any real schema, and far below what overflows the stack of `JSON.stringify` or of a copy. */
export const MAX_JSON_DEPTH = 512

export interface Excess {
  kind: 'depth' | 'values'
  /** The top-level field in which the limit was passed. */
  field: string | undefined
}

const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c]
/** `[` and `]` become `{` and `}` when `CURLY_BIT` is set, so one comparison finds either kind. */
const [OPEN, CLOSE, CURLY_BIT] = [0x7b, 0x7d, 0x20]

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1
    while (text.charCodeAt(before) === BACKSLASH) before--
    if ((end - before) % 2 === 1) return end
  }
  return text.length
}

/**
 * Finds where JSON text exceeds a limit. It runs before parsing, where a few megabytes can use gigabytes. Within the
 * limits, `onCount` is told the number of values, unless the text is very short.
 */
export function excessIn(
  text: string,
  maxValues = Number.POSITIVE_INFINITY,
  onCount?: (values: number) => void,
): Excess | undefined {
  if (text.length <= 2 * MAX_JSON_DEPTH) return undefined
  let depth = 0
  let values = 0
  let stringAt = 0
  let fieldAt: number | undefined
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      stringAt = at
      at = endOfString(text, at)
    } else if (code === COLON && depth === 1) fieldAt = stringAt
    else if ((code | CURLY_BIT) === CLOSE) depth--
    else if (code === COMMA || (code | CURLY_BIT) === OPEN) {
      if (code !== COMMA) depth++
      if (++values <= maxValues && depth <= MAX_JSON_DEPTH) continue
      const field = fieldAt === undefined ? undefined : text.slice(fieldAt + 1, endOfString(text, fieldAt))
      return { kind: depth > MAX_JSON_DEPTH ? 'depth' : 'values', field: field?.slice(0, 100) }
    }
  }
  onCount?.(values)
  return undefined
}
