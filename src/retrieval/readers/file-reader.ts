import type { FileKind } from './file-types.ts'
import type { ExtractedPage } from './html/extract-page.ts'
import type { OcrOptions } from './ocr/ocr-options.ts'

/** Plain data, so that it can be sent to a worker. */
export interface ReadOptions {
  /**
   * Where the file was fetched. A web page is reduced to its main, visible content. A file with no URL is being
   * indexed: all of it is kept, and it is split at its headings.
   */
  url?: string
  /** From the `Content-Type` header. */
  charset?: string | undefined
  /** Why the bytes end before the file does, where they do. */
  cutBy?: string | undefined
  /** The HTML is an app's, taken after its scripts ran. */
  isApp?: boolean
  /** A web page with more nodes or more text is only parsed, and comes back as `isOverLimits`. */
  htmlLimits?: { nodes: number; characters: number } | undefined
  maxPages?: number
  /** No new page is started after this much text. */
  maxCharacters?: number
  /** Set where OCR is on. */
  ocr?: OcrOptions | undefined
}

/** Where a section is, in a file of slides or sheets. A CSV file has rows and no sheet. */
export interface Place {
  slide?: number
  sheet?: string | undefined
  row?: number
}

/** A part of a file that can be cited by itself. */
export interface FileSection {
  text: string
  page?: number
  place?: Place
  /** The headings above the text, outermost first. A section that comes with them is not split again. */
  headings?: string[]
  /** What the text must be read with: the title of a row's table. */
  context?: string | undefined
}

export interface FileContent extends Partial<Omit<ExtractedPage, 'markdown'>> {
  /** The kind that it was read as. */
  kind?: FileKind
  /** Markdown, in reading order. A file with no pages is one section. */
  sections: FileSection[]
  /** The text is not Markdown, so a line that starts with `#` is not a heading. */
  plainText?: boolean
  /** The limit that stopped the reading before the file's end. */
  cutBy?: string
  /** The parts that were left out, each as a phrase that follows "Not read:", such as "2 pictures". */
  unread?: string[]
  /** Some of the text was read from images, and may have wrong characters. */
  ocr?: boolean
  /** OCR was not run, and would give more. */
  needsOcr?: boolean
  isOverLimits?: true
}

/** Throws a `DoornoteError` that names the cause if the file cannot be read. It may block its thread. */
export type FileReader = (bytes: Buffer, options: ReadOptions) => Promise<FileContent>
