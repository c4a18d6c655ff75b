import { imageSize } from 'image-size'
import { DoornoteError } from '../../../core/error.ts'
import type { FileReader } from '../file-reader.ts'
import { imageNeedsOcr, MAX_IMAGE_PIXELS } from './ocr-options.ts'
import { pagedContent } from './paged-content.ts'
import { tiffPages } from './tiff-pages.ts'

/** An image is a scan of one page or, as a TIFF file, of several. */
export const read: FileReader = async (bytes, options) => {
  if (!options.ocr) throw imageNeedsOcr()
  const images = /^(II|MM)/.test(bytes.toString('latin1', 0, 2)) ? tiffPages(bytes) : [() => bytes]
  const pages = images.map((_, index) => ({ page: index + 1, text: '', unread: 'scanned' as const }))
  return pagedContent('image', pages, (page) => withinLimit(images[page - 1]?.() ?? bytes), options)
}

/** A small file can unpack to gigabytes. */
function withinLimit(image: Buffer): Buffer {
  const { width, height } = imageSize(image)
  if (width * height <= MAX_IMAGE_PIXELS) return image
  throw new DoornoteError(
    'page_too_large',
    `The image has over ${MAX_IMAGE_PIXELS / 1e6} million pixels. Scale it down.`,
  )
}
