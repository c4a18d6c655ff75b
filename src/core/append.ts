const FLATTENS = /^/
const SHORT = 256

/**
 * `text + piece`, for text that grows token by token. V8 keeps such a string as a tree of its pieces, at ten times its
 * size. Matching flattens it, which is done each time that it has grown by a quarter to a half, so the time stays linear.
 */
export function append(text: string, piece: string): string {
  const whole = text + piece
  if (whole.length > SHORT && (whole.length ^ text.length) > whole.length >> 2) FLATTENS.test(whole)
  return whole
}
