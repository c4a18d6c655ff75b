import { DoornoteError } from '../../../core/error.ts'
import { toPgm } from '../ocr/gray-image.ts'
import { isPlaceholder } from '../placeholder.ts'
import { loadPdfium, type Pdfium } from './pdfium.ts'
import { type ReadPage, readPage } from './read-page.ts'

export type PdfDocument = ReturnType<typeof openDocument>

const ERROR = { password: 4, security: 5 }
const GRAY_BITMAP = 1
const RENDER_ANNOTATIONS = 1
/** WebAssembly memory never shrinks, so an instance that grew past this is not kept for the next file. */
const MAX_KEPT_HEAP = 128 * 1024 * 1024

/** One for each thread: starting it costs more than reading ten pages. */
let instance: Promise<Pdfium> | undefined

/** Opens a PDF for as long as `use` takes. */
export async function withDocument<T>(bytes: Buffer, use: (document: PdfDocument) => Promise<T>): Promise<T> {
  instance ??= loadPdfium()
  const pdfium = await instance
  const address = pdfium.malloc(bytes.length)
  let document: PdfDocument | undefined
  try {
    bytes.copy(pdfium.bytes(address, bytes.length))
    document = openDocument(pdfium, address, bytes.length)
    return await use(document)
  } catch (cause) {
    if (!(cause instanceof Error) || cause.name !== 'RuntimeError') throw cause
    // PDFium stopped halfway, so its memory cannot be trusted.
    instance = undefined
    document = undefined
    throw new DoornoteError('page_unreadable', 'The PDF is damaged, or too complex to read.', { cause })
  } finally {
    document?.close()
    if (instance) pdfium.free(address)
    if (pdfium.heapBytes() > MAX_KEPT_HEAP) instance = undefined
  }
}

function openDocument(pdfium: Pdfium, address: number, length: number) {
  const { api } = pdfium
  const handle = api.FPDF_LoadMemDocument(address, length, '')
  if (!handle) throw loadError(api.FPDF_GetLastError())
  const formInfo = api.PDFiumExt_OpenFormFillInfo()
  const form = api.PDFiumExt_InitFormFillEnvironment(handle, formInfo)

  function withPage<T>(number: number, use: (page: number) => T): T | undefined {
    const page = api.FPDF_LoadPage(handle, number - 1)
    if (!page) return undefined
    const result = use(page)
    api.FPDF_ClosePage(page)
    return result
  }

  return {
    pageCount: api.FPDF_GetPageCount(handle),
    info(key: 'Title' | 'Author') {
      const value = pdfium.text((to, size) => api.FPDF_GetMetaText(handle, key, to, size)).trim()
      return isPlaceholder(value) ? undefined : value
    },
    /** `undefined` if the page is damaged. */
    readPage: (number: number): ReadPage | undefined => withPage(number, (page) => readPage(pdfium, page, form)),
    /** The page as a greyscale image in PGM format, with at most `maxPixels`. */
    render: (number: number, dpi: number, maxPixels: number) =>
      withPage(number, (page) => render(pdfium, page, dpi, maxPixels)),
    close() {
      api.PDFiumExt_ExitFormFillEnvironment(form)
      api.PDFiumExt_CloseFormFillInfo(formInfo)
      api.FPDF_CloseDocument(handle)
    },
  }
}

function loadError(code: number): DoornoteError {
  if (code === ERROR.password) return new DoornoteError('page_blocked', 'The PDF needs a password.')
  if (code === ERROR.security) return new DoornoteError('page_blocked', 'The PDF is locked by a certificate or by DRM.')
  return new DoornoteError('page_unreadable', 'The PDF is damaged: its structure cannot be read.')
}

function render({ api, bytes, malloc, free }: Pdfium, page: number, dpi: number, maxPixels: number): Buffer {
  const [pageWidth, pageHeight] = [api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page)]
  const scale = Math.min(dpi / 72, Math.sqrt(maxPixels / (pageWidth * pageHeight)))
  // A scan keeps its own pixels only if the size is exact.
  const [width, height] = [Math.round(pageWidth * scale) || 1, Math.round(pageHeight * scale) || 1]
  const pixels = malloc(width * height)
  const bitmap = api.FPDFBitmap_CreateEx(width, height, GRAY_BITMAP, pixels, width)
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff)
  api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, RENDER_ANNOTATIONS)
  const image = toPgm({ width, height, pixels: bytes(pixels, width * height) })
  api.FPDFBitmap_Destroy(bitmap)
  free(pixels)
  return image
}
