import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { stampOf } from '../file-stamp.ts'
import { findFiles } from '../find-files.ts'

export interface PathScan {
  path: string
  /** Its device and inode, which change when a drive is mounted there. Undefined where it cannot be listed. */
  identity: string | undefined
  isEmpty: boolean
  /** Changes when a file under it is added, changed or deleted. */
  digest: string
}

export function currentStamp(path: string): string | undefined {
  try {
    return stampOf(path).stamp
  } catch {
    return undefined
  }
}

/** The stamp of each file at or under `path`. It opens no file. */
export function scanPath(path: string): {
  identity?: string
  stamps: Map<string, string | undefined>
  skipped: string[]
} {
  try {
    const { dev, ino } = statSync(path, { bigint: true })
    const { files, unreadable, externalLinks } = findFiles(path, new Map())
    const skipped = [...unreadable.map((each) => each.path), ...externalLinks]
    const stamps = new Map(files.map((file) => [file, currentStamp(file)]))
    return { ...(!skipped.includes(path) && { identity: `${dev}:${ino}` }), stamps, skipped }
  } catch {
    return { stamps: new Map(), skipped: [] }
  }
}

export default function scanPaths(paths: readonly string[]): PathScan[] {
  return paths.map((path) => {
    const { identity, stamps, skipped } = scanPath(path)
    const digest = createHash('sha256').update(JSON.stringify([[...stamps], skipped]))
    return { path, identity, isEmpty: stamps.size === 0, digest: digest.digest('base64') }
  })
}
