import { isUtf8 } from 'node:buffer'

const ESCAPE = 0x1b

/**
 * The text, if the bytes are UTF-8, whatever they claim to be: servers often mislabel UTF-8, while text in another
 * encoding is next to never valid as it. The exceptions, UTF-16 and ISO-2022-JP, hold NUL or ESC.
 */
export function plainUtf8(bytes: Uint8Array): string | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (!isUtf8(buffer) || buffer.includes(0) || buffer.includes(ESCAPE)) return undefined
  return buffer.toString().replace(/^\uFEFF/, '')
}
