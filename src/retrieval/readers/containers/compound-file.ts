import CFB from 'cfb'
import { checkLinks } from './compound-links.ts'

export type CompoundFile = ReturnType<typeof openCompoundFile>

/** The container of HWP and of the old Office formats. Streams are named by their path from the root. */
export function openCompoundFile(bytes: Buffer) {
  checkLinks(bytes)
  const { FullPaths, FileIndex } = CFB.parse(bytes)
  const entries = new Map(FullPaths.map((path, at) => [path.slice(path.indexOf('/') + 1).toLowerCase(), FileIndex[at]]))
  return {
    /** In lower case. */
    names: [...entries.keys()],
    has: (name: string) => entries.has(name.toLowerCase()),
    read(name: string): Buffer | undefined {
      const entry = entries.get(name.toLowerCase())
      if (entry && (entry.content?.length ?? 0) < entry.size) throw new Error(`The stream ${name} is cut short.`)
      return entry && Buffer.from(entry.content ?? [])
    },
  }
}
