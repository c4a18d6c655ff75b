import { DoornoteError, messageOf } from '../../core/error.ts'
import { packageFile } from '../../runtime/package-files.ts'
import type { FileContent, FileReader, FileSection, ReadOptions } from './file-reader.ts'

/** One section for each page. */
export const read: FileReader = async (bytes, options) => {
  const pdf = await extract(bytes, options).catch((cause: unknown) => {
    throw cause instanceof Error && cause.name === 'PasswordException'
      ? new DoornoteError('page_blocked', 'The PDF needs a password.')
      : new DoornoteError('page_unreadable', `The PDF is damaged: ${messageOf(cause)}`, { cause })
  })
  if (pdf.sections.some(({ text }) => text)) return pdf
  throw new DoornoteError('page_unreadable', 'The PDF holds no text. It is probably a scan, which needs OCR first.')
}

async function extract(bytes: Buffer, { maxPages = Infinity, maxCharacters = Infinity }: ReadOptions) {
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
    const pages: FileSection[] = []
    let characters = 0
    while (pages.length < Math.min(pdf.numPages, maxPages) && characters < maxCharacters) {
      const page = await pdf.getPage(pages.length + 1)
      const { items } = await page.getTextContent()
      const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')
      pages.push({ page: page.pageNumber, text: text.trim() })
      characters += text.length
      page.cleanup()
    }
    const { info } = await pdf.getMetadata()
    const content: FileContent = {
      title: field(info, 'Title'),
      author: field(info, 'Author'),
      sections: pages,
      plainText: true,
    }
    if (pages.length < pdf.numPages)
      content.cutBy = `the limit on PDFs: ${pages.length} of ${pdf.numPages} pages were read`
    return content
  } finally {
    await loading.destroy()
  }
}

function field(info: object, name: string): string | undefined {
  const value: unknown = Reflect.get(info, name)
  return (typeof value === 'string' && value.trim()) || undefined
}
