import { printable } from './printable.ts'

/** Where a passage stands. `file` is its path from the indexed folder, that folder's name included. */
export interface Place {
  file: string
  headings: string[]
  page: number | null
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
 * How a place is cited. The anchor holds every heading above it, since "Exceptions" may stand under several.
 *
 * @example { title: 'hr/leave.md > Leave > Sick days', url: 'doc://handbook/hr/leave.md#leave/sick-days' }
 */
export function citePlace(collection: string, { file, headings, page }: Place): { title: string; url: string } {
  const fragment = page ? `page=${page}` : headings.map(anchorOf).filter(Boolean).join('/')
  return {
    title: printable(page ? `${file}, page ${page}` : [file, ...headings].join(' > ')),
    url: documentUrl(collection, file) + (fragment && `#${fragment}`),
  }
}
