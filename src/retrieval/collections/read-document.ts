import type { Database } from '../../runtime/store/open-database.ts'
import type { Page } from '../pages/page.ts'
import { extensionOf, FILE_KINDS, FILE_TYPES } from '../readers/file-types.ts'
import type { DocumentAddress } from './document-address.ts'
import { printable } from './printable.ts'
import { preparePassages } from './schema.ts'
import type { StoredPassage } from './stored-passage.ts'

export const MAX_DOCUMENT_PASSAGES = 10_000

const SUBPATH = "substr(name, instr(name, '/') + 1)"

/** A passage's page, slide or sheet, and then its headings. */
function outlineOf({ page, place, headings }: StoredPassage): string[] {
  const part = (page && `Page ${page}`) || (place?.slide && `Slide ${place.slide}`) || place?.sheet
  return part && part !== headings[0] ? [part, ...headings] : headings
}

function toMarkdown(passages: readonly StoredPassage[]): string {
  let above: string[] = []
  let tableTitle: string | null = null
  const pieces = passages.map((passage) => {
    const { gap, text, place, context } = passage
    if (gap !== null) return gap + text
    const outline = outlineOf(passage)
    const firstNew = outline.findIndex((heading, level) => heading !== above[level])
    const headings = outline.map((heading, level) => `${'#'.repeat(Math.min(level + 1, 6))} ${heading}`)
    const lines = firstNew < 0 ? [] : headings.slice(firstNew)
    if (place?.row && context && context !== tableTitle) lines.push(context)
    above = outline
    tableTitle = context
    // A heading with nothing under it is stored as its own text.
    return ['', ...lines, ...(lines.length > 0 && text === outline.at(-1) ? [] : [text])].join('\n\n')
  })
  return pieces.join('').trim()
}

/** A whole document, put together from the index. No file is opened, so an address can reach only what was indexed. */
export function readDocument(db: Database, { file, isSubpath }: DocumentAddress) {
  const found = db
    .prepare(
      `SELECT id, name, path, read_at AS readAt FROM files WHERE ${isSubpath ? SUBPATH : 'name'} = ? ORDER BY name`,
    )
    .get(file) as { id: number; name: string; path: string; readAt: string | null } | undefined
  if (!found) return undefined
  const ids = `SELECT id FROM passages WHERE file = ? ORDER BY id LIMIT ${MAX_DOCUMENT_PASSAGES + 1}`
  const passages = preparePassages(db, ids)(found.id).sort((a, b) => a.id - b.id)
  const unread = passages[0]?.unread ?? []
  const page: Omit<Page, 'url'> = {
    title: printable(found.name),
    content: toMarkdown(passages.slice(0, MAX_DOCUMENT_PASSAGES)),
    kind: FILE_KINDS.find((kind) => FILE_TYPES[kind].extensions.includes(extensionOf(found.name))) ?? 'text',
    ...(passages.length > MAX_DOCUMENT_PASSAGES && { cutBy: `${MAX_DOCUMENT_PASSAGES} passages` }),
    ...(unread.length > 0 && { unread }),
    readBy: 'plain',
    private: true,
    retrievedAt: found.readAt ?? new Date().toISOString(),
    cached: false,
  }
  return { file: found.name, path: found.path, page }
}
