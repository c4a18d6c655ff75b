import { DoornoteError } from '../../../core/error.ts'
import type { FileContent, FileSection, ReadOptions } from '../file-reader.ts'
import { groupBy, runsOf } from '../pdf/grouping.ts'
import type { UnreadCause } from '../pdf/read-page.ts'
import { OCR_MISSING, OCR_SETTING_HINT } from './ocr-options.ts'
import { findOcrData } from './ocr-packages.ts'

/** A page of a PDF or of an image file. */
export interface PageText {
  page: number
  text: string
  /** Its text was read from an image, by us or by the program that made the file. */
  ocr?: boolean | undefined
  unread?: UnreadCause | undefined
  hasHiddenText?: boolean | undefined
}

/** Why OCR is needed, for each cause that it mends. */
const OCR_CAUSES: Partial<Record<UnreadCause, string>> = {
  scanned: 'scanned',
  pictured: 'no text, only pictures',
  unmapped: 'text in a font with no Unicode map',
}
const MAX_RANGES = 30

/** Reads with OCR the pages that need it, if that is on, and names those that stay unread. Throws if no page has text. */
export async function pagedContent(
  label: string,
  pages: PageText[],
  imageOf: (page: number) => Buffer | undefined,
  { ocr, url }: ReadOptions,
): Promise<FileContent> {
  const wanted = pages.filter(({ unread }) => unread && OCR_CAUSES[unread]).map(({ page }) => page)
  const isInstalled = ocr && wanted.length > 0 && findOcrData() !== undefined
  const tried = isInstalled ? wanted.slice(0, ocr.maxPages) : []
  const recognized =
    ocr && tried.length > 0
      ? await (await import('./recognize-pages.ts')).recognizePages(tried, imageOf, ocr)
      : undefined
  const read = pages.map((page) => withOcr(page, recognized?.get(page.page)))

  function wayOut(page: number): string {
    if (!ocr) return OCR_SETTING_HINT
    if (!isInstalled) return `${OCR_MISSING}: doornote doctor says how to install them`
    if (ocr.maxPages === 0) return 'fetch this URL to have it read with OCR'
    return tried.includes(page)
      ? 'OCR could not make out its text'
      : `past the limit of OCR, ${ocr.maxPages} pages a file`
  }
  /** With `#` in place of the pages. */
  function phraseOf({ page, unread }: PageText): string | undefined {
    if (unread === 'pictures') return 'pictures on #'
    if (unread === 'characters') return 'some characters on # (their font has no Unicode map)'
    return unread && (unread === 'damaged' ? '# (damaged)' : `# (${OCR_CAUSES[unread]}; ${wayOut(page)})`)
  }
  const unread = [...groupBy(read, phraseOf)].flatMap(([phrase, group]) => phrase?.replace('#', nameOf(group)) ?? [])
  const withHidden = read.filter(({ hasHiddenText }) => hasHiddenText)
  if (withHidden.length > 0) unread.push(`hidden text on ${nameOf(withHidden)}`)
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

function withOcr(page: PageText, text: string | undefined): PageText {
  if (text) return { page: page.page, text, ocr: true }
  // A scan in which OCR finds nothing is a blank sheet.
  return text === '' && page.unread === 'scanned' ? { ...page, unread: undefined } : page
}

/** An index splits a page into passages, and gives each of them the section's context. */
function sectionOf({ page, text, ocr }: PageText, isFetched: boolean): FileSection {
  if (!ocr) return { page, text }
  return isFetched
    ? { page, text: `[OCR]\n\n${text}` }
    : { page, text, context: 'Read by OCR, so numbers may be wrong' }
}

/** Such as "pages 2-5, 9". */
function nameOf(pages: PageText[]): string {
  const ranges = runsOf(pages, (a, b) => b.page === a.page + 1).map((run) =>
    run.length > 1 ? `${run[0]?.page}-${run.at(-1)?.page}` : `${run[0]?.page}`,
  )
  const more = ranges.length > MAX_RANGES ? ` and others, ${pages.length} in all` : ''
  return `${pages.length > 1 ? 'pages' : 'page'} ${ranges.slice(0, MAX_RANGES).join(', ')}${more}`
}
