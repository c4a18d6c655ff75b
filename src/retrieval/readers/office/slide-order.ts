import { child, children, numberOf, type XmlElement } from '../containers/xml.ts'
import { type Box, overlapX, overlapY } from '../pdf/geometry.ts'
import { isAbove, MAX_SORTED_BLOCKS, sortTopologically } from '../pdf/reading-order.ts'

/** A placeholder that takes its place from the slide's layout has none. */
export function boxOf(shape: XmlElement): Box | undefined {
  const transform = child(shape, 'xfrm') ?? child(shape, 'spPr', 'xfrm') ?? child(shape, 'grpSpPr', 'xfrm')
  const [offset, size] = [child(transform, 'off')?.attributes, child(transform, 'ext')?.attributes]
  if (!offset || !size || numberOf(transform?.attributes.rot, 0) !== 0) return undefined
  const [left, top] = [numberOf(offset.x, 0), numberOf(offset.y, 0)]
  return { left, top, right: left + numberOf(size.cx, 0), bottom: top + numberOf(size.cy, 0) }
}

/** A file lists shapes as they were added. That order holds, except that the upper of two shapes comes first. */
export function inSlideOrder(shapes: XmlElement[]): XmlElement[] {
  if (shapes.length > MAX_SORTED_BLOCKS) return shapes
  const placed = shapes.map((shape) => ({ shape, box: boxOf(shape) }))
  return sortTopologically(placed, (a, b) => !!a.box && !!b.box && isAbove(a.box, b.box)).map(({ shape }) => shape)
}

/** Authors park drafts beside a slide, where the show does not reach. */
export function isOffSlide(shape: XmlElement, presentation: XmlElement): boolean {
  const [box, size] = [boxOf(shape), children(presentation, 'sldSz')[0]?.attributes]
  if (!box || !size) return false
  const slide = { left: 0, top: 0, right: numberOf(size.cx, Infinity), bottom: numberOf(size.cy, Infinity) }
  return overlapX(box, slide) < 0 || overlapY(box, slide) < 0
}
