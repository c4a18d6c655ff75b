import type { FileReader } from './file-reader.ts'
import { type PageText, pagedContent } from './ocr/paged-content.ts'
import { repeatTableHeader } from './pdf/continued-tables.ts'
import { withDocument } from './pdf/document.ts'
import { layOut, type PageLayout } from './pdf/page-layout.ts'
import { toMarkdown } from './pdf/to-markdown.ts'

const OCR_DPI = 200
/** A poster is rendered at a lower resolution. */
const MAX_RENDERED_PIXELS = 16_000_000
/** Headings and line breaks are judged against this many pages at a time, so that a long file takes no more memory. */
const PAGES_AT_ONCE = 100

/** One section for each page. */
export const read: FileReader = (bytes, options) =>
  withDocument(bytes, async (pdf) => {
    const { maxPages = Infinity, maxCharacters = Infinity } = options
    const pages: PageText[] = []
    const pending = new Map<PageText, PageLayout>()
    function writePending() {
      const texts = toMarkdown([...pending.values()])
      for (const [index, page] of [...pending.keys()].entries()) page.text = texts[index] ?? ''
      pending.clear()
    }

    let characters = 0
    let before: PageLayout | undefined
    while (pages.length < Math.min(pdf.pageCount, maxPages) && characters < maxCharacters) {
      const content = pdf.readPage(pages.length + 1)
      const page = {
        page: pages.length + 1,
        text: '',
        ocr: content?.ocr,
        hasHiddenText: content?.hasHiddenText,
        unread: content ? content.unread : ('damaged' as const),
      }
      pages.push(page)
      const layout = content && layOut(content)
      if (before && layout) repeatTableHeader(before, layout)
      before = layout
      if (!content || !layout) continue
      if (pending.size === PAGES_AT_ONCE) writePending()
      pending.set(page, layout)
      characters += content.words.reduce((sum, { text }) => sum + text.length, 0)
    }
    writePending()

    const content = await pagedContent('PDF', pages, (page) => pdf.render(page, OCR_DPI, MAX_RENDERED_PIXELS), options)
    if (pages.length < pdf.pageCount)
      content.cutBy = `the limit on PDFs: ${pages.length} of ${pdf.pageCount} pages were read`
    return { ...content, title: pdf.info('Title'), author: pdf.info('Author') }
  })
