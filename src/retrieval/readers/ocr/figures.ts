import type { Bbox, Line, Page } from 'tesseract.js'
import { runsOf } from '../pdf/grouping.ts'
import type { GrayImage } from './gray-image.ts'

const INK = 160
/** A mark that starts below this share of the digits' height is a point or a comma. */
const LOW = 0.65
const MARGIN = 2
/** Out of 100. */
const MIN_FIGURE_CONFIDENCE = 60

/** The marks that white columns keep apart, from left to right: for each, whether it is low. */
function lowMarks({ width, pixels }: GrayImage, { x0, y0, x1, y1 }: Bbox): boolean[] {
  const tops = Array.from({ length: x1 - x0 }, (_, x) => {
    for (let y = y0; y < y1 + MARGIN; y++) if ((pixels[y * width + x0 + x] ?? 255) < INK) return y
    return Infinity
  })
  return runsOf(tops, (a, b) => Number.isFinite(a) === Number.isFinite(b))
    .map((run) => Math.min(...run))
    .filter(Number.isFinite)
    .map((top) => top - y0 > LOW * (y1 - y0))
}

/** The figure with the point that the image shows between two of its digits. */
export function withPoint(figure: string, image: GrayImage, box: Bbox): string {
  if (!/^\d{2,}%?$/.test(figure)) return figure
  const marks = lowMarks(image, box)
  const at = marks.indexOf(true)
  const isOneMore = marks.length === figure.length + 1 && at === marks.lastIndexOf(true)
  const decimals = figure.replace('%', '').length - at
  // Before three digits the mark may be a comma, and the figure is then right as it is.
  return isOneMore && at > 0 && decimals > 0 && decimals !== 3 ? `${figure.slice(0, at)}.${figure.slice(at)}` : figure
}

export const withDoubt = (text: string, confidence: number) =>
  confidence < MIN_FIGURE_CONFIDENCE && /^[-(]?\d[\d.,]*[%)]?$/.test(text) ? `${text}[?]` : text

/** Tesseract often drops a small decimal point, and is sure of the result: 7.3 becomes 73. A figure that it doubts is marked. */
export function checkFigures({ blocks }: Page, image: GrayImage): void {
  for (const line of (blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines)))
    line.text = checkedText(line, image)
}

function checkedText(line: Line, image: GrayImage): string {
  let [text, rest] = ['', line.text]
  for (const word of line.words) {
    const at = rest.indexOf(word.text)
    if (at < 0) return line.text
    text += rest.slice(0, at) + withDoubt(withPoint(word.text, image, word.bbox), word.confidence)
    rest = rest.slice(at + word.text.length)
  }
  return text + rest
}
