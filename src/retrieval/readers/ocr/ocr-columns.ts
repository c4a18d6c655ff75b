import type { Bbox, Block } from 'tesseract.js'

/** In pixels. A column's own heading is nearer to it. */
const MIN_GAP = 30

/** A block of many lines that are long, and nearly all as wide as itself. */
function isColumn({ bbox, paragraphs }: Block): boolean {
  const lines = paragraphs.flatMap((paragraph) => paragraph.lines.map((line) => line.bbox))
  const isFull = ({ x0, x1, y0, y1 }: Bbox) => x1 - x0 > Math.max(10 * (y1 - y0), 0.8 * (bbox.x1 - bbox.x0))
  return lines.filter(isFull).length >= Math.max(3, lines.length * 0.6)
}

/** Where columns of text start to stand side by side, or `undefined` on a page of one column. */
export function columnsTop(blocks: Block[]): number | undefined {
  const boxes = blocks.filter(isColumn).map(({ bbox }) => bbox)
  const isBeside = (a: Bbox, b: Bbox) => a.x1 <= b.x0 && a.y0 < b.y1 && b.y0 < a.y1
  return boxes.some((a) => boxes.some((b) => isBeside(a, b))) ? Math.min(...boxes.map(({ y0 }) => y0)) : undefined
}

/** Tesseract reads what stands above a later column, such as a paper's other authors, as a part of it. */
export function inReadingOrder(blocks: Block[]): Block[] {
  const top = columnsTop(blocks) ?? -Infinity
  const isAbove = ({ bbox }: Block) => top - bbox.y1 > MIN_GAP
  return [...blocks.filter(isAbove), ...blocks.filter((block) => !isAbove(block))]
}
