/** In points, with y growing down the page. */
export interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number]

export const widthOf = (box: Box) => box.right - box.left
export const heightOf = (box: Box) => box.bottom - box.top
export const areaOf = (box: Box) => widthOf(box) * heightOf(box)
export const centerX = (box: Box) => (box.left + box.right) / 2
export const centerY = (box: Box) => (box.top + box.bottom) / 2

/** Negative for a gap. */
export const overlapX = (a: Box, b: Box) => Math.min(a.right, b.right) - Math.max(a.left, b.left)
export const overlapY = (a: Box, b: Box) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)

export const hasPoint = (box: Box, x: number, y: number) =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom
export const hasCenterOf = (box: Box, inner: Box) => hasPoint(box, centerX(inner), centerY(inner))

export function boundsOf(boxes: readonly Box[]): Box {
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity }
  for (const box of boxes) extend(bounds, box)
  return bounds
}

export function extend(bounds: Box, box: Box): void {
  bounds.left = Math.min(bounds.left, box.left)
  bounds.top = Math.min(bounds.top, box.top)
  bounds.right = Math.max(bounds.right, box.right)
  bounds.bottom = Math.max(bounds.bottom, box.bottom)
}

/** `first`, and then `second`. */
export const multiply = (first: Matrix, second: Matrix): Matrix => [
  first[0] * second[0] + first[1] * second[2],
  first[0] * second[1] + first[1] * second[3],
  first[2] * second[0] + first[3] * second[2],
  first[2] * second[1] + first[3] * second[3],
  transformX(second, first[4], first[5]),
  transformY(second, first[4], first[5]),
]

export const transformX = (m: Matrix, x: number, y: number) => m[0] * x + m[2] * y + m[4]
export const transformY = (m: Matrix, x: number, y: number) => m[1] * x + m[3] * y + m[5]

/** The box between two opposite corners, after they are transformed. */
export function transformBox(m: Matrix, x0: number, y0: number, x1: number, y1: number): Box {
  const [a, b, c, d] = [transformX(m, x0, y0), transformY(m, x0, y0), transformX(m, x1, y1), transformY(m, x1, y1)]
  return { left: Math.min(a, c), top: Math.min(b, d), right: Math.max(a, c), bottom: Math.max(b, d) }
}
