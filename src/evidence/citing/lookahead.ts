/**
 * A buffer of unprocessed streamed text. Reading past its end sets `needsMore`. The caller must then discard its result
 * and retry with more text, so results never depend on chunk boundaries.
 */
export class Lookahead {
  text = ''
  needsMore = false
  ended = false

  /** The character at an offset, or '' past the end. */
  peek(at: number): string {
    if (at >= this.text.length && !this.ended) this.needsMore = true
    return this.text.charAt(at)
  }

  /** Where a run of characters of one class ends, at most `most` characters on. */
  skip(from: number, characters: RegExp, most: number): number {
    let at = from
    while (at < from + most && characters.test(this.peek(at))) at++
    return at
  }

  has(at: number, expected: string): boolean {
    for (let i = 0; i < expected.length; i++) if (this.peek(at + i) !== expected.charAt(i)) return false
    return true
  }
}
