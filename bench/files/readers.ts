import { writeFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { detectKind } from '../../src/retrieval/readers/file-types.ts'
import { FETCH_OCR } from '../../src/retrieval/readers/ocr/ocr-options.ts'
import readFile from '../../src/retrieval/readers/read-file.worker.ts'
import { fromNpm } from '../../test/kit/install.ts'

export interface Reader {
  /** The groups of the pack that it is run on. */
  kinds: RegExp
  read(bytes: Buffer, name: string): Promise<string>
}

/** As `fetch` reads a file that is served with no content type, but on this thread. */
export const ours: Reader = {
  kinds: /./,
  async read(bytes, name) {
    const kind = detectKind(bytes, name, '')
    if (!kind) return ''
    const task = {
      kind,
      bytes,
      url: `https://files.example/${name}`,
      ocr: name.includes('scan-') ? FETCH_OCR : undefined,
    }
    const content = await readFile(task)
    return 'sections' in content ? content.sections.map(({ text }) => text).join('\n\n') : ''
  },
}

const NATIVE_PEERS = { '@firecrawl/anydoc': '0.1.9', '@llamaindex/liteparse': '2.14.7' }
const KORDOC = { kordoc: '4.14.1', 'pdfjs-dist': '4.10.38' }

/** The best peers that run in Node, by name and version. They are installed on first use. */
export async function loadPeers(): Promise<Record<string, Reader>> {
  const native = fromNpm('file-peers', { dependencies: NATIVE_PEERS }, '--ignore-scripts')
  const korean = fromNpm('kordoc', { dependencies: KORDOC }, '--ignore-scripts', '--omit=optional')
  const anydoc = await importFrom(native, '@firecrawl/anydoc')
  const { LiteParse } = await importFrom(native, '@llamaindex/liteparse')
  const kordoc = await importFrom(korean, 'kordoc')
  // Its OCR would download its data.
  const liteparse = new LiteParse({ outputFormat: 'markdown', ocrEnabled: false, quiet: true })
  return {
    [`liteparse ${NATIVE_PEERS['@llamaindex/liteparse']}`]: {
      kinds: /^pdf/,
      read: async (bytes) => (await liteparse.parse(bytes)).text,
    },
    [`anydoc ${NATIVE_PEERS['@firecrawl/anydoc']}`]: {
      kinds: /^(pdf|docx|pptx|xlsx|csv|odt|epub)/,
      read: (bytes, name) => anydoc.toMarkdownBytes(bytes, anydoc.formatFromExtension(extname(name).slice(1))),
    },
    [`kordoc ${KORDOC.kordoc}`]: {
      kinds: /^(pdf|hwp|docx|xlsx)/,
      read: async (bytes) => (await kordoc.parse(bytes)).markdown ?? '',
    },
  }
}

/** An ES module can be imported by name only from beside its package. */
function importFrom(folder: string, name: string) {
  const entry = join(folder, `${name.replace(/\W/g, '')}.mjs`)
  writeFileSync(entry, `export * from '${name}'\n`)
  return import(pathToFileURL(entry).href)
}
