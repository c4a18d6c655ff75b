import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import { DoornoteError } from '../../core/error.ts'
import type { Database } from '../../runtime/store/open-database.ts'
import { fileErrorMessage } from './file-failure.ts'
import { printable } from './printable.ts'
import { rowsOf } from './schema.ts'

export interface Root {
  path: string
  /** What citations call it: its own name, made unique in the collection. */
  label: string
  device: string
  isFile: boolean
}

export const readRoots = (db: Database) =>
  new Map(rowsOf<Root>(db, 'SELECT path, label, device, is_file AS isFile FROM roots').map((root) => [root.path, root]))

/** `path`, or the nearest folder above it, that is among `paths`. */
export function nearest(path: string, paths: { has(path: string): boolean }): string | undefined {
  for (let at = path; ; at = dirname(at)) {
    if (paths.has(at)) return at
    if (at === dirname(at)) return undefined
  }
}

/** What citations call a file at or under `root`. */
export const nameUnder = (root: Root, path: string) =>
  [root.label, ...relative(root.path, path).split(sep)].filter(Boolean).join('/').normalize('NFC')

function uniqueLabel(path: string, taken: ReadonlySet<string>): string {
  const name = (basename(path) || 'root').normalize('NFC')
  let label = taken.has(name) ? `${name} (${basename(dirname(path)).normalize('NFC')})` : name
  for (let number = 2; taken.has(label); number++) label = `${name} (${number})`
  return label
}

/** A drive that is not mounted leaves an empty folder, on another device than its files were. */
const looksUnmounted = (folder: string, { device }: Root) =>
  String(statSync(folder).dev) !== device && readdirSync(folder).length === 0

export function checkPath(path: string): void {
  try {
    if (statSync(path).isDirectory()) readdirSync(path)
  } catch (cause) {
    throw new DoornoteError(
      'not_found',
      `Cannot index ${printable(path)}: ${fileErrorMessage(cause)} Nothing was changed.`,
      {
        cause,
      },
    )
  }
}

/** The root for each path given, in addition to the `known` ones. A path that reaches a known root by a link is that root. */
export function rootsFor(given: readonly string[], known: ReadonlyMap<string, Root>): Map<string, Root> {
  const all = new Map(known)
  const labels = new Set([...known.values()].map(({ label }) => label))
  const byRealPath = new Map([...known.keys()].filter(existsSync).map((path) => [realpathSync.native(path), path]))
  const roots = new Map<string, Root>()

  function canonicalPath(path: string): string {
    const real = realpathSync.native(path)
    const outer = nearest(path, all) ? undefined : nearest(real, byRealPath)
    if (outer) return join(byRealPath.get(outer) ?? outer, relative(outer, real))
    if (!byRealPath.has(real)) byRealPath.set(real, path)
    return path
  }

  // In sorted order a folder comes before what is inside it.
  const sorted = given.map((path) => resolve(path)).sort()
  for (const [asGiven, path] of sorted.map((each) => [each, canonicalPath(each)] as const)) {
    const stats = statSync(path)
    const outer = all.get(nearest(path, all) ?? '')
    if (outer?.path === path && stats.isDirectory() && looksUnmounted(path, outer)) {
      throw new DoornoteError(
        'not_found',
        `${printable(path)} is empty, and its drive seems not to be mounted. Nothing was changed.`,
      )
    }
    const label = outer ? nameUnder(outer, path) : uniqueLabel(path, labels)
    const root = { path, label, device: String(stats.dev), isFile: !stats.isDirectory() }
    roots.set(asGiven, root)
    all.set(path, root)
    labels.add(label)
  }
  return roots
}

/** Whether a root that is missing was deleted, rather than unreachable: its parent folder exists and does not list it. */
export function wasDeleted(root: Root): boolean {
  try {
    const folder = dirname(root.path)
    return !readdirSync(folder).includes(basename(root.path)) && !looksUnmounted(folder, root)
  } catch {
    return false
  }
}
