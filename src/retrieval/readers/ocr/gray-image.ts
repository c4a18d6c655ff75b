export interface GrayImage {
  width: number
  height: number
  /** One byte a pixel, row by row. 0 is black. */
  pixels: Uint8Array
}

/** The simplest format that Tesseract reads. */
export const toPgm = ({ width, height, pixels }: GrayImage) =>
  Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels])

/** By a quarter, clockwise. Tesseract's own rotation keeps the image's shape, and cuts off what does not fit. */
export function turned({ width, height, pixels }: GrayImage): GrayImage {
  const moved = pixels.map((_, at) => pixels[(height - 1 - (at % height)) * width + Math.floor(at / height)] ?? 0)
  return { width: height, height: width, pixels: moved }
}
