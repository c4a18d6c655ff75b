import {
  type Box,
  boundsOf,
  extend,
  heightOf,
  type Matrix,
  multiply,
  transformBox,
  transformX,
  transformY,
  widthOf,
} from './geometry.ts'
import { type Fill, WHITE } from './page-content.ts'
import type { Pdfium } from './pdfium.ts'

export interface Graphics {
  rules: Box[]
  fills: Fill[]
  /** Opaque rectangles about as high as a line of text. */
  bars: Fill[]
  images: Box[]
  /** Small circles and squares, which may be the bullets of a list. */
  dots: Box[]
  /** Everything that white text would show against. */
  backgrounds: Box[]
  /** Segments of filled shapes that are not rectangles, such as letters drawn as outlines. */
  outlineSegments: number
}

interface Point {
  x: number
  y: number
  curved: boolean
}

const OBJECT = { path: 2, image: 3, shading: 4, form: 5 }
const SEGMENT = { curve: 1, move: 2 }
/** A filled rectangle that is no thicker is a line. */
const MAX_RULE_WIDTH = 3.2
const MAX_BAR_HEIGHT = 30
const MAX_SLANT = 0.6
/** A path with more is a drawing. */
const MAX_SEGMENTS = 4000

/** An object's fill colour, or `undefined` if it is fully transparent. */
export function fillColor({ api, out, integer }: Pdfium, object: number): number | undefined {
  if (!api.FPDFPageObj_GetFillColor(object, out, out + 4, out + 8, out + 12)) return 0
  return integer(3) === 0 ? undefined : (integer(0) << 16) | (integer(1) << 8) | integer(2)
}

/** The lines, rectangles and images of a page. */
export function readGraphics(pdfium: Pdfium, page: number, toPage: Matrix): Graphics {
  const { api, out, float, integer } = pdfium
  const graphics: Graphics = {
    rules: [],
    fills: [],
    bars: [],
    images: [],
    dots: [],
    backgrounds: [],
    outlineSegments: 0,
  }

  function bounds(object: number, parent: Matrix): Box {
    api.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12)
    return transformBox(parent, float(0), float(1), float(2), float(3))
  }

  function matrixOf(object: number, parent: Matrix): Matrix {
    api.FPDFPageObj_GetMatrix(object, out)
    return multiply(pdfium.matrix(), parent)
  }

  function readPath(path: number, parent: Matrix) {
    api.FPDFPath_GetDrawMode(path, out, out + 4)
    const stroked = integer(1) !== 0
    const color = integer(0) === 0 ? undefined : fillColor(pdfium, path)
    if (color !== undefined && color !== WHITE) graphics.backgrounds.push(bounds(path, parent))
    const subpaths = subpathsOf(pdfium, path, matrixOf(path, parent))
    const fillsBefore = graphics.fills.length
    for (const points of subpaths) {
      const sides = straightSides(points)
      const box = boxAround(points)
      if (points.length >= 4 && isDot(box)) graphics.dots.push(box)
      if (stroked && sides.length * 2 >= points.length - 1) for (const side of sides) graphics.rules.push(side)
      if (color !== undefined) addShape(points, sides, box, color)
    }
    // A second subpath may cut a hole, and a form may be transparent as a whole.
    if (subpaths.length === 1 && parent === toPage) addBar(path, graphics.fills[fillsBefore])
  }

  function addBar(path: number, fill: Fill | undefined) {
    if (fill && heightOf(fill) <= MAX_BAR_HEIGHT && !api.FPDFPageObj_HasTransparency(path)) graphics.bars.push(fill)
  }

  function addShape(points: Point[], sides: Box[], box: Box, color: number) {
    const isThin = Math.min(widthOf(box), heightOf(box)) <= MAX_RULE_WIDTH
    const isRectangle = points.length <= 6 && sides.length >= points.length - 1
    if (isThin && (isRectangle || Math.max(widthOf(box), heightOf(box)) > 12)) graphics.rules.push(box)
    else if (isRectangle) graphics.fills.push({ ...box, color })
    else graphics.outlineSegments += points.length
  }

  function visit(object: number, parent: Matrix) {
    const type = api.FPDFPageObj_GetType(object)
    if (type === OBJECT.path) readPath(object, parent)
    if (type === OBJECT.image) graphics.images.push(bounds(object, parent))
    if (type === OBJECT.image || type === OBJECT.shading) graphics.backgrounds.push(bounds(object, parent))
    if (type !== OBJECT.form) return
    const matrix = matrixOf(object, parent)
    const count = api.FPDFFormObj_CountObjects(object)
    for (let index = 0; index < count; index++) visit(api.FPDFFormObj_GetObject(object, index), matrix)
  }

  const count = api.FPDFPage_CountObjects(page)
  for (let index = 0; index < count; index++) visit(api.FPDFPage_GetObject(page, index), toPage)
  return graphics
}

function subpathsOf({ api, out, float }: Pdfium, path: number, matrix: Matrix): Point[][] {
  const subpaths: Point[][] = []
  const count = Math.min(api.FPDFPath_CountSegments(path), MAX_SEGMENTS)
  for (let index = 0; index < count; index++) {
    const segment = api.FPDFPath_GetPathSegment(path, index)
    const type = api.FPDFPathSegment_GetType(segment)
    api.FPDFPathSegment_GetPoint(segment, out, out + 4)
    if (type === SEGMENT.move) subpaths.push([])
    subpaths.at(-1)?.push({
      x: transformX(matrix, float(0), float(1)),
      y: transformY(matrix, float(0), float(1)),
      curved: type === SEGMENT.curve,
    })
  }
  return subpaths
}

const isDot = (box: Box) => widthOf(box) > 2 && widthOf(box) < 7 && Math.abs(widthOf(box) - heightOf(box)) < 0.8

function straightSides(points: Point[]): Box[] {
  const sides: Box[] = []
  let from: Point | undefined
  for (const to of points) {
    if (from && !to.curved && Math.min(Math.abs(to.x - from.x), Math.abs(to.y - from.y)) <= MAX_SLANT)
      sides.push(boxAround([from, to]))
    from = to
  }
  return sides
}

function boxAround(points: Point[]): Box {
  const box = boundsOf([])
  for (const { x, y } of points) extend(box, { left: x, right: x, top: y, bottom: y })
  return box
}
