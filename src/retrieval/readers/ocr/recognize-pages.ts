import { ocrMarkdown } from './ocr-markdown.ts'
import type { OcrOptions } from './ocr-options.ts'
import { startOcr } from './tesseract.ts'

/** The Markdown of each page that OCR could read, by its number. A page with no text on it has none. */
export async function recognizePages(
  pages: number[],
  imageOf: (page: number) => Buffer | undefined,
  { onProgress }: OcrOptions,
): Promise<Map<number, string>> {
  const texts = new Map<number, string>()
  if (pages.length === 0) return texts
  const report = (done: number) => onProgress?.({ done, total: pages.length })
  report(0)
  const engine = await startOcr()
  try {
    for (const [done, page] of pages.entries()) {
      if (done > 0) report(done)
      const image = imageOf(page)
      // One damaged image does not cost the other pages. The caller names it.
      const recognized = image && (await engine.recognize(image).catch(() => undefined))
      if (recognized) texts.set(page, ocrMarkdown(recognized))
    }
  } finally {
    await engine.close()
  }
  return texts
}
