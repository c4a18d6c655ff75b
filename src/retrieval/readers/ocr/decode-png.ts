import { decode } from 'fast-png'
import type { GrayImage } from './gray-image.ts'

/** Tesseract gives an image back as a PNG file in a data URL: grey, or with one bit a pixel if it came so. */
export function fromDataUrl(url: string): GrayImage {
  const { width, height, depth, data } = decode(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'))
  if (depth === 8) return { width, height, pixels: new Uint8Array(data) }
  const rowBytes = Math.ceil(width / 8)
  const bitAt = (x: number, y: number) => ((data[y * rowBytes + (x >> 3)] ?? 0) >> (7 - (x & 7))) & 1
  const pixels = new Uint8Array(width * height).map((_, at) => 255 * bitAt(at % width, Math.floor(at / width)))
  return { width, height, pixels }
}
