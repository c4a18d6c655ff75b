import { DoornoteError } from '../../../core/error.ts'

export interface OcrOptions {
  /** The most pages of one file that are recognised. */
  maxPages: number
  /** Not sent to a reader's process, which sets its own. */
  onProgress?: OnOcr | undefined
}

export interface OcrProgress {
  done: number
  total: number
}

/** Called before each page. */
export type OnOcr = (progress: OcrProgress) => void

export const OCR_SETTING_HINT = 'set "ocr: true" in the config'

export const OCR_MISSING = 'OCR is on, but its packages are missing'

/** Whether a part that was left unread only waits for OCR. An index keeps these phrases, and reads the file again. */
export const awaitsOcr = (unread: string) => unread.includes(OCR_SETTING_HINT) || unread.includes(OCR_MISSING)

export const imageNeedsOcr = () =>
  new DoornoteError('unsupported_content_type', `It is an image. To read its text, ${OCR_SETTING_HINT}.`)

/** Someone waits for a fetch, and a page takes seconds. */
export const FETCH_OCR: OcrOptions = { maxPages: 10 }
/** A search gives its result pages less time than OCR needs for one. */
export const SEARCH_OCR: OcrOptions = { maxPages: 0 }
export const INDEX_OCR: OcrOptions = { maxPages: 2000 }

/** For one page. The usual time limits do not end a reading while its pages keep within this. */
export const OCR_PAGE_SECONDS = 120
/** An A3 page at 600 dpi is within it. */
export const MAX_IMAGE_PIXELS = 80_000_000
