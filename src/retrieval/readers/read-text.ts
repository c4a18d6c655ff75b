import { decodeText } from './decode-text.ts'
import type { FileReader } from './file-reader.ts'
import { dropInvisible } from './html/markdown/escape.ts'

export const read: FileReader = async (bytes, { url, charset, cutBy }) => {
  const text = await decodeText(bytes, { charset, cutBy, markup: bytes.toString('latin1', 0, 5) === '<?xml' })
  return { sections: [{ text: url ? dropInvisible(text) : text }], plainText: true }
}
