import { DoornoteError, messageOf } from '../../core/error.ts'
import { packageFile } from '../../runtime/package-files.ts'

export interface PdfText {
  /** The text of each page that was read, in order. */
  pages: string[]
  /** More than `pages.length` if a limit stopped the reading. */
  totalPages: number
  title: string
  author?: string | undefined
}

export interface PdfLimits {
  maxPages?: number
  /** No page is begun past this much text. */
  maxCharacters?: number
}

/**
 * Reads a PDF's text, or fails with the reason: a password, damage or a scan. It blocks its thread while it works, and
 * may take over the memory of `bytes`.
 */
export async function readPdf(bytes: Uint8Array, limits: PdfLimits = {}): Promise<PdfText> {
  const pdf = await extract(bytes, limits).catch((cause: unknown) => {
    throw cause instanceof Error && cause.name === 'PasswordException'
      ? new DoornoteError('page_blocked', 'The PDF needs a password.')
      : new DoornoteError('page_unreadable', `The PDF is damaged: ${messageOf(cause)}`, { cause })
  })
  if (pdf.pages.some(Boolean)) return pdf
  throw new DoornoteError('page_unreadable', 'The PDF holds no text. It is probably a scan, which needs OCR first.')
}

async function extract(bytes: Uint8Array, { maxPages = Infinity, maxCharacters = Infinity }: PdfLimits) {
  const { getResolvedPDFJS } = await import('unpdf')
  const loading = (await getResolvedPDFJS()).getDocument({
    // PDF.js refuses a Buffer.
    data: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length),
    cMapUrl: `${packageFile('dist/cmaps')}/`,
    cMapPacked: true,
    isEvalSupported: false,
    useSystemFonts: true,
    verbosity: 0,
  })
  try {
    const pdf = await loading.promise
    const pages: string[] = []
    let characters = 0
    while (pages.length < Math.min(pdf.numPages, maxPages) && characters < maxCharacters) {
      const page = await pdf.getPage(pages.length + 1)
      const { items } = await page.getTextContent()
      const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')
      pages.push(text.trim())
      characters += text.length
      page.cleanup()
    }
    const { info } = await pdf.getMetadata()
    return { pages, totalPages: pdf.numPages, title: field(info, 'Title') ?? '', author: field(info, 'Author') }
  } finally {
    await loading.destroy()
  }
}

function field(info: object, name: string): string | undefined {
  const value: unknown = Reflect.get(info, name)
  return (typeof value === 'string' && value.trim()) || undefined
}
