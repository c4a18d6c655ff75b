import { DoornoteError } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import { createProcessPool } from '../../../runtime/process-pool.ts'
import type { WatchListener } from '../collections.ts'
import type { DropTask } from './drop-unlisted.worker.ts'
import { MEMORY_MB, WORKERS } from './watch-collection.ts'

/** How long one read waits for the files to be erased. The erasing continues after that. */
export const DROP_WAIT_MS = 10_000

/** Gives a function that erases what the config no longer lists. Erasing rewrites the file, so another process does it. */
export function followListing(task: DropTask, closing: AbortSignal, onFault: WatchListener['onFault']) {
  const { collection } = task
  let dropping: Promise<void> | undefined

  async function drop() {
    const pool = createProcessPool<DropTask, string[]>(`${WORKERS}/drop-unlisted.worker.js`, MEMORY_MB)
    for (const path of await pool.run(task, closing).finally(pool.close)) {
      const advice = `To drop them: doornote index --remove ${collection} "${path}"`
      onFault?.(collection, `${path} is no longer in "paths", but "doornote index" added its files too. ${advice}`)
    }
  }

  const timeoutError = () =>
    new DoornoteError('store_unavailable', `A folder is being removed from "${collection}". Try again in a minute.`)

  return () =>
    withDeadline({ ms: DROP_WAIT_MS, signal: undefined, timeoutError }, () => {
      dropping ??= drop().finally(() => {
        dropping = undefined
      })
      return dropping
    })
}
