import { DoornoteError } from '../../../core/error.ts'
import type { FileContent, FileSection, ReadOptions } from '../file-reader.ts'
import { groupBy, runsOf } from '../pdf/grouping.ts'
import type { UnreadCause } from '../pdf/read-page.ts'
import { OCR_SETTING_HINT } from './ocr-options.ts'

/** A page of a PDF or of an image file. */
export interface PageText {
  page: number
  text: string
  /** Its text was read from an image, by us or by the program that made the file. */
  ocr?: boolean | undefined
  unread?: UnreadCause | undefined
}

const CAUSES: Record<UnreadCause, string> = {
  scanned: 'scanned',
  pictured: 'no text, only pictures',
  unmapped: 'text in a font with no Unicode map',
  damaged: 'damaged',
}
const MAX_RANGES = 30

/** Reads with OCR the pages that need it, if that is on, and names those that stay unread. Throws if no page has text. */
export async function pagedContent(
  label: string,
  pages: PageText[],
  imageOf: (page: number) => Buffer | undefined,
  { ocr, url }: ReadOptions,
): Promise<FileContent> {
  const wanted = pages.filter(({ unread }) => unread && unread !== 'damaged').map(({ page }) => page)
  const tried = wanted.slice(0, ocr?.maxPages ?? 0)
  const recognized =
    ocr && tried.length > 0
      ? await (await import('./recognize-pages.ts')).recognizePages(tried, imageOf, ocr)
      : undefined
  const read = pages.map((page): PageText => {
    const text = recognized?.get(page.page)
    if (text === undefined) return page
    return text
      ? { page: page.page, text, ocr: true }
      : { page: page.page, text: page.text, unread: page.unread === 'unmapped' ? page.unread : undefined }
  })

  function reasonOf({ page, unread }: PageText): string {
    if (!unread || unread === 'damaged') return unread ?? ''
    if (!ocr) return `${CAUSES[unread]}; ${OCR_SETTING_HINT}`
    if (ocr.maxPages === 0) return `${CAUSES[unread]}; fetch this URL to have it read with OCR`
    const failure = tried.includes(page)
      ? 'OCR could not make out its text'
      : `OCR reads ${ocr.maxPages} pages of a file`
    return `${CAUSES[unread]}; ${failure}`
  }
  const unread = [...groupBy(read, reasonOf)].flatMap(([reason, group]) =>
    reason ? `${nameOf(group)} (${reason})` : [],
  )
  if (!read.some(({ text }) => text)) {
    const causes = unread.length > 0 ? ` that can be read: ${unread.join('; ')}` : ''
    throw new DoornoteError('page_unreadable', `The ${label} holds no text${causes}.`)
  }
  return {
    sections: read.map((page) => sectionOf(page, url !== undefined)),
    ...(unread.length > 0 && { unread }),
    ...(read.some((page) => page.ocr) && { ocr: true }),
    ...(wanted.length > 0 && tried.length === 0 && { needsOcr: true }),
  }
}

/** An index splits a page into passages, and gives each of them the section's context. */
function sectionOf({ page, text, ocr }: PageText, isFetched: boolean): FileSection {
  if (!ocr) return { page, text }
  return isFetched ? { page, text: `[OCR]\n\n${text}` } : { page, text, context: 'Read by OCR' }
}

/** Such as "pages 2-5, 9". */
function nameOf(pages: PageText[]): string {
  const ranges = runsOf(pages, (a, b) => b.page === a.page + 1).map((run) =>
    run.length > 1 ? `${run[0]?.page}-${run.at(-1)?.page}` : `${run[0]?.page}`,
  )
  const more = ranges.length > MAX_RANGES ? ` and others, ${pages.length} in all` : ''
  return `${pages.length > 1 ? 'pages' : 'page'} ${ranges.slice(0, MAX_RANGES).join(', ')}${more}`
}
