import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { initSync, toDocument, toMarkdownBytes } from '@firecrawl/anydoc-wasm'
import { createUnread } from '../document/unread.ts'
import type { FileReader } from '../file-reader.ts'
import { dropInvisible } from '../html/markdown/escape.ts'
import { hasPassword, tooLarge } from '../read-errors.ts'

initSync({ module: readFileSync(createRequire(import.meta.url).resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm')) })

/** DOC and RTF, through anydoc. Its WebAssembly build runs on every platform, and stops with its worker. */
export const read: FileReader = async (bytes) => {
  try {
    const unread = createUnread()
    for (const { mediaType } of toDocument(bytes).assets)
      unread.count(mediaType.startsWith('image/') ? 'picture' : 'embedded object')
    return { sections: [{ text: dropInvisible(toMarkdownBytes(bytes)).trim() }], unread: unread.list() }
  } catch (error) {
    const { code } = error as { code?: string }
    if (code === 'encrypted') throw hasPassword()
    throw code === 'resourceLimit' ? tooLarge('It is too large or too deeply nested.') : error
  }
}
