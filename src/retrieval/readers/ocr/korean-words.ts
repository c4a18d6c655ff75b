import type { Bbox, Line, Page } from 'tesseract.js'
import type { GrayImage } from './gray-image.ts'

/** Reads one line of text with Latin letters ruled out. */
export type ReadKorean = (image: GrayImage) => Promise<{ text: string; confidence: number }>

/** A Latin word that is really there gets more. */
const MAX_DOUBTFUL_CONFIDENCE = 90
const MIN_CONFIDENCE = 70
const MAX_WORDS = 80
const MARGIN = 12

const count = (text: string, letters: RegExp) => text.match(letters)?.length ?? 0

/** With both languages loaded, Tesseract takes many a Korean word for Latin letters. Such words are read again. */
export async function correctKoreanWords(page: Page, image: GrayImage, read: ReadKorean): Promise<void> {
  if (count(page.text, /[가-힣]/g) < count(page.text, /[a-z]/gi) / 2) return
  const lines = (page.blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines))
  const doubtful = lines.flatMap((line) =>
    line.words
      .filter(({ text, confidence }) => confidence < MAX_DOUBTFUL_CONFIDENCE && /^\W*[a-z]{2,}\W*$/i.test(text))
      .map((word) => ({ line, word })),
  )
  for (const { line, word } of doubtful.slice(0, MAX_WORDS)) {
    const again = await read(crop(image, { ...line.bbox, x0: word.bbox.x0 - 2, x1: word.bbox.x1 + 2 }))
    if (again.confidence > Math.max(word.confidence, MIN_CONFIDENCE) && /[가-힣]/.test(again.text))
      replaceWord(line, word.text, again.text.trim())
  }
}

function replaceWord(line: Line, word: string, by: string): void {
  const isWhole = (at: number) => !/[a-z]/i.test(line.text.charAt(at - 1) + line.text.charAt(at + word.length))
  let at = line.text.indexOf(word)
  while (at >= 0 && !isWhole(at)) at = line.text.indexOf(word, at + 1)
  if (at >= 0) line.text = line.text.slice(0, at) + by + line.text.slice(at + word.length)
}

/** With a white margin, which Tesseract needs. */
function crop(image: GrayImage, { x0, y0, x1, y1 }: Bbox): GrayImage {
  const [width, height] = [x1 - x0 + 2 * MARGIN, y1 - y0 + 2 * MARGIN]
  const pixels = new Uint8Array(width * height).fill(255)
  for (let y = y0; y < y1; y++)
    pixels.set(image.pixels.subarray(y * image.width + x0, y * image.width + x1), (y - y0 + MARGIN) * width + MARGIN)
  return { width, height, pixels }
}
