import { posix } from 'node:path'
import AdmZip from 'adm-zip'
import { withoutFragment } from '../../../core/without-fragment.ts'
import { damaged, hasPassword, tooLarge } from '../read-errors.ts'
import { createUnpackLimit } from './unpack-limit.ts'
import { type Consume, parseXml, type XmlElement } from './xml.ts'

export const MAX_ZIP_ENTRIES = 50_000

const TEXT_PART = /\.(xml|rels|x?html?|opf|hpf)$/

export type Zip = ReturnType<typeof openZip>

/** Office ignores case in the names of parts, and some Windows programs write backslashes. */
const keyOf = (name: string) => name.replaceAll('\\', '/').replace(/^\//, '').toLowerCase()

/** The name of the entry that a link in the entry `from` points to. */
export function resolveEntry(from: string, link: string): string {
  const target = withoutFragment(link)
  const path = target.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())
  return posix.resolve('/', posix.dirname(from), path).slice(1)
}

/** Unpacks only the entries that are asked for, so never a picture. No entry unpacks past the size that it declares. */
export function openZip(bytes: Buffer) {
  const archive = new AdmZip(bytes, { noSort: true })
  if (archive.getEntryCount() > MAX_ZIP_ENTRIES) throw tooLarge(`It holds over ${MAX_ZIP_ENTRIES} entries.`)
  const entries = new Map(archive.getEntries().map((entry) => [keyOf(entry.entryName), entry]))
  // A bomb of many small parts is refused before any is unpacked.
  const declared = createUnpackLimit(bytes.length)
  for (const [name, { header }] of entries) if (TEXT_PART.test(name)) declared.spend(header.size)
  const limit = createUnpackLimit(bytes.length)

  function read(name: string): Buffer | undefined {
    const entry = entries.get(keyOf(name))
    if (!entry) return undefined
    if (entry.header.encrypted) throw hasPassword()
    limit.spend(entry.header.size)
    try {
      return entry.getData()
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw cause
      throw tooLarge('It unpacks to more than the size that it declares.')
    }
  }

  function xml(name: string | undefined, consume?: Consume): XmlElement | undefined {
    const data = name === undefined ? undefined : read(name)
    // The XML in these formats is UTF-8, or UTF-16 with a BOM.
    const encoding = data?.[0] === 0xff ? 'utf-16le' : data?.[0] === 0xfe ? 'utf-16be' : 'utf-8'
    return data && parseXml(new TextDecoder(encoding, { fatal: true }).decode(data), consume)
  }

  return {
    /** In lower case. */
    names: [...entries.keys()],
    has: (name: string) => entries.has(keyOf(name)),
    read,
    xml,
    requiredXml(name: string | undefined, consume?: Consume): XmlElement {
      const root = xml(name, consume)
      if (!root) throw damaged('complete')
      return root
    },
  }
}
