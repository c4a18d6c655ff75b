import { readdirSync, realpathSync, statSync } from 'node:fs'
import { join, sep } from 'node:path'

export interface FileListing {
  files: string[]
  /** Folders and links that could not be opened. Files that were indexed under them may still exist. */
  unreadable: { path: string; error: unknown }[]
  /** Links that lead out of the folder. Following one could publish a file that nobody meant to share. */
  externalLinks: string[]
}

// Hidden files, Office's lock files, and what packages, zips and Windows leave in a folder.
const IGNORED =
  /^(?:\.|~\$|(?:node_modules|__MACOSX|\$RECYCLE\.BIN|System Volume Information|Thumbs\.db|desktop\.ini)$)/i

const isWithin = (path: string, folder: string) =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)

/** The files at or under `root`, each once. Paths in `others` are skipped, because they are roots too. */
export function findFiles(root: string, others: ReadonlyMap<string, unknown>): FileListing {
  const listing: FileListing = { files: [], unreadable: [], externalLinks: [] }
  const realRoot = realpathSync(root)
  const visited = new Set<string>()
  const links: string[] = []

  function visit(path: string, real: string, kind: { isFile(): boolean; isDirectory(): boolean }): void {
    if (visited.has(real)) return
    visited.add(real)
    if (kind.isFile()) listing.files.push(path)
    if (!kind.isDirectory()) return
    attempt(path, () => {
      for (const entry of readdirSync(path, { withFileTypes: true })) {
        const child = join(path, entry.name)
        if (IGNORED.test(entry.name) || others.has(child)) continue
        if (entry.isSymbolicLink()) links.push(child)
        else visit(child, join(real, entry.name), entry)
      }
    })
  }

  function attempt(path: string, step: () => void): void {
    try {
      step()
    } catch (error) {
      listing.unreadable.push({ path, error })
    }
  }

  visit(root, realRoot, statSync(root))
  // Links come last, so that a file is listed under its real path if possible.
  for (const link of links) {
    attempt(link, () => {
      const real = realpathSync(link)
      if (isWithin(real, realRoot)) visit(link, real, statSync(real))
      else listing.externalLinks.push(link)
    })
  }
  return listing
}
