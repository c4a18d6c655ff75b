import type { Line } from './lines.ts'

export interface Gutter {
  left: number
  right: number
}

/**
 * The strips of white space that run down through rows of phrases, with text on both sides. A few rows may cross one,
 * as a header does that spans columns.
 */
export function guttersOf(rows: Line[][]): Gutter[] {
  const edges = rows
    .flat()
    .flatMap(({ left, right }) => [
      { x: left, step: 1 },
      { x: right, step: -1 },
    ])
    .sort((a, b) => a.x - b.x)
  const allowed = Math.floor(rows.length / 4)
  const gutters: Gutter[] = []
  /** The emptiest strip since the last column, and how many phrases that column has at its fullest. */
  let valley: (Gutter & { depth: number }) | undefined
  let [depth, peak] = [0, 0]
  for (const [index, { x, step }] of edges.entries()) {
    depth += step
    const strip = { left: x, right: edges[index + 1]?.x ?? x, depth }
    if (valley && isColumn(depth, valley.depth)) {
      gutters.push(valley)
      valley = undefined
      peak = 0
    }
    peak = Math.max(peak, depth)
    const isClear = depth <= allowed && isColumn(peak, depth) && strip.right - strip.left >= 2
    const isWider = valley?.depth === depth && strip.right - strip.left > valley.right - valley.left
    if (isClear && (!valley || depth < valley.depth || isWider)) valley = strip
  }
  return gutters
}

const isColumn = (phrases: number, crossing: number) => phrases > 2 * crossing
