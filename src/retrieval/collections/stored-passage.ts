import type { Place } from '../readers/file-reader.ts'
import { printable } from './printable.ts'

/** A passage as the index stores it. `file` is its path from the indexed folder, that folder's name included. */
export interface StoredPassage {
  id: number
  file: string
  /** Where the file is on disk. */
  path: string
  headings: string[]
  page: number | null
  place: Place | null
  text: string
  context: string | null
  /** The white space before it. Null at the start of a section. */
  gap: string | null
  /** The parts of its file that were left out. */
  unread: string[]
}

// Korean stays readable. Only what would end a URL or a Markdown link is escaped.
const escaped = (part: string) =>
  part.replace(/[^\p{L}\p{N}\p{M}._~/-]/gu, (character) =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  )

export const documentUrl = (collection: string, file: string) => `doc://${collection}/${escaped(file)}`

const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}\s_-]/gu, '')
    .trim()
    .replace(/\s+/g, '-')

/**
 * The title and URL that cite a passage, and what was left out of its file.
 * The anchor holds every heading above it, since "Exceptions" may appear under several.
 *
 * @example { title: 'hr/leave.md > Leave > Sick days', url: 'doc://handbook/hr/leave.md#leave/sick-days' }
 * @example { title: 'pay.xlsx, sheet Q1, row 7', url: 'doc://handbook/pay.xlsx#sheet=Q1&row=7' }
 */
export function citeLocation(
  collection: string,
  { file, headings, page, place, unread }: StoredPassage,
): { title: string; url: string; unread?: string[] } {
  const parts = Object.entries(page ? { page } : (place ?? {}))
  const isPlaced = parts.length > 0
  const fragment = isPlaced
    ? parts.map(([name, value]) => `${name}=${escaped(String(value))}`).join('&')
    : headings.map(anchorOf).filter(Boolean).join('/')
  const title = isPlaced ? [file, ...parts.map((part) => part.join(' '))].join(', ') : [file, ...headings].join(' > ')
  return {
    title: printable(title),
    url: documentUrl(collection, file) + (fragment && `#${fragment}`),
    ...(unread.length > 0 && { unread }),
  }
}
