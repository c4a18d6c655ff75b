import type { Line, Page } from 'tesseract.js'
import { escapeLineStart, escapeText } from '../html/markdown/escape.ts'
import { inReadingOrder } from './ocr-columns.ts'

/** Specks, logos and rules come out as short lines that Tesseract has little confidence in. */
const isNoise = ({ text, confidence }: Line) => confidence < (text.trim().length <= 3 ? 60 : 45)

/** What Tesseract recognised, as paragraphs. Its lines are kept, since they may be the rows of a table. */
export function ocrMarkdown({ blocks }: Pick<Page, 'blocks'>): string {
  return inReadingOrder(blocks ?? [])
    .flatMap(({ paragraphs }) => paragraphs)
    .map(({ lines }) =>
      lines
        .filter((line) => !isNoise(line))
        .map(({ text }) => escapeLineStart(escapeText(text.replace(/\s+/g, ' ').trim())))
        .join('\n')
        .replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, ''),
    )
    .filter(Boolean)
    .join('\n\n')
}
