import { posix } from 'node:path'
import { unescape as decodePercent } from 'node:querystring'
import type { FileContent } from './file-reader.ts'
import { extensionOf, FILE_TYPES, type FileKind } from './file-types.ts'
import { MAX_HEADING_LENGTH, plainHeading } from './sections.ts'

/** A heading farther down is that of a chapter. */
const MAX_TITLE_OFFSET = 300

/** Few authors fill in a file's title. The heading that it opens with stands in, or else its name. */
export function titleFromContent({ kind, sections }: FileContent & { kind: FileKind }, url: string): string {
  const opening = sections[0]?.text.slice(0, MAX_TITLE_OFFSET + MAX_HEADING_LENGTH) ?? ''
  const heading = /^# .+/m.exec(opening)
  if (heading && heading.index <= MAX_TITLE_OFFSET) return plainHeading(heading[0])
  const name = URL.canParse(url) ? posix.basename(new URL(url).pathname) : ''
  return FILE_TYPES[kind].extensions.includes(extensionOf(name)) ? decodePercent(name) : ''
}
