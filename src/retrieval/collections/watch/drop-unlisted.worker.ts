import { type IndexWriter, writeIndex } from '../index-writer.ts'
import { nameUnder, nearest } from '../roots.ts'
import type { Listing } from './listed-paths.ts'

export interface DropTask {
  dataDir: string
  collection: string
  listing: Listing
}

/** A listed path inside a folder that is dropped becomes a root, so that its files stay and can be dropped later. */
function keepInner(writer: IndexWriter, dropped: ReadonlySet<string>, listing: Listing): string[] {
  const [roots, files] = [writer.roots(), writer.files()]
  return listing.paths.flatMap((path) => {
    const outer = roots.get(nearest(path, dropped) ?? '')
    if (!outer) return []
    const inner = { path, label: nameUnder(outer, path), device: outer.device, isFile: files.has(path) }
    if (!roots.has(path)) writer.putRoot(inner)
    writer.recordListed({ ...listing, path, root: path })
    return path
  })
}

/**
 * Erases the files of the paths that were taken out of a config. It looks at no folder, so it works while a drive is
 * away. Gives the paths that stay because `doornote index` was given them too.
 */
export default function dropUnlisted({ dataDir, collection, listing }: DropTask): Promise<string[]> {
  return writeIndex(dataDir, collection, {}, async (writer) => {
    const { removed, kept } = writer.compareListed(listing)
    if (removed.length === 0) return []
    const unlisted = new Set(removed.map(({ root }) => root))
    const manual = writer.manualRoots()
    const inner = keepInner(writer, unlisted, listing)
    const wanted = new Set([...manual, ...inner, ...kept.map(({ root }) => root)])
    const isUnwanted = (path: string) => nearest(path, unlisted) && !nearest(path, wanted)
    const files = [...writer.files().keys()]

    for (const path of files.filter(isUnwanted)) writer.dropFile(path)
    writer.recordSkipped(unlisted, [], { has: (path) => !isUnwanted(path) })
    for (const root of unlisted) if (!wanted.has(root)) writer.dropRoot(root)
    for (const entry of removed) writer.dropListed(entry)
    await writer.finish()
    return [...unlisted].filter((root) => nearest(root, manual))
  })
}
