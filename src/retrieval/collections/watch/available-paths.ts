import type { PathScan } from './scan-paths.worker.ts'

/** A folder that has lost all its files is believed only after this long. */
export const EMPTY_GRACE_MS = 4000

/**
 * Tells a folder whose files were deleted from a drive that is away. Both are empty, but the place where a drive was
 * mounted is another folder than the one that held the files.
 */
export function createAvailability() {
  const lastFilled = new Map<string, { identity: string; emptySince?: number }>()

  return ({ path, identity, isEmpty }: PathScan, now: number): 'filled' | 'emptied' | 'missing' => {
    if (identity && !isEmpty) {
      lastFilled.set(path, { identity })
      return 'filled'
    }
    const last = lastFilled.get(path)
    if (!last || last.identity !== identity) return 'missing'
    last.emptySince ??= now
    return now - last.emptySince >= EMPTY_GRACE_MS ? 'emptied' : 'missing'
  }
}
