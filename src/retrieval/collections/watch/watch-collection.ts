import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import { createProcessPool } from '../../../runtime/process-pool.ts'
import type { WatchListener, WatchStatus } from '../collections.ts'
import type { Progress } from '../index-paths.ts'
import { createAvailability } from './available-paths.ts'
import type { IndexResult, IndexTask } from './index-settled.worker.ts'
import type { PathScan } from './scan-paths.worker.ts'

const MIN_POLL_MS = 1000
const MAX_POLL_MS = 3000
/** Between those bounds, the pause is this many times as long as a scan, so that a large folder costs little. */
const PAUSE_PER_SCAN = 50
export const SCAN_SECONDS = 120
/** How soon a failed run, or a file that was locked, is tried again with nothing changed. */
const RETRY_MS = 5000
const MAX_RETRY_MS = 300_000
export const MEMORY_MB = 4096
export const WORKERS = 'dist/retrieval/collections/watch'

/** Scans are short, so all collections share their processes. */
export const createScanPool = () =>
  createProcessPool<string[], PathScan[]>(`${WORKERS}/scan-paths.worker.js`, MEMORY_MB)

interface WatchOptions extends Pick<IndexTask, 'dataDir' | 'collection' | 'ocr' | 'paths' | 'listedBy'>, WatchListener {
  scanPool: ReturnType<typeof createScanPool>
  signal: AbortSignal
}

/**
 * Keeps a collection in step with its folders until `signal` aborts. It polls, because network drives send no events.
 * All file access is in child processes: a drive that hangs stops no request, and a run that is killed changes nothing.
 */
export function watchCollection({ scanPool, signal, onProgress, onIndexed, onFault, ...task }: WatchOptions) {
  const { collection } = task
  const status: WatchStatus = { progress: { step: 'scanning' }, missing: [], fault: undefined }
  const indexPool = createProcessPool<IndexTask, IndexResult, Progress>(`${WORKERS}/index-settled.worker.js`, MEMORY_MB)
  const availabilityOf = createAvailability()
  let refused: IndexTask['refused'] = new Map()
  let indexedDigest: string | undefined
  let retry: { at: number; ms: number } | undefined

  function retryLater() {
    const ms = Math.min(retry ? 2 * retry.ms : RETRY_MS, MAX_RETRY_MS)
    retry = { at: Date.now() + ms, ms }
  }

  async function index(paths: string[], emptied: string[]) {
    status.progress = { step: 'scanning' }
    const result = await indexPool.run({ ...task, paths, emptied, refused }, signal, (progress) => {
      status.progress = progress
      onProgress?.(progress)
    })
    refused = result.refused
    if (result.isUnsettled) indexedDigest = undefined
    if (result.report.skipped.some(({ path }) => !refused.has(path))) retryLater()
    else retry = undefined
    status.fault = undefined
    onIndexed?.(result.report)
  }

  /** Gives the time that the scan took. */
  async function poll(): Promise<number> {
    const startedAt = Date.now()
    const timeoutError = () => new Error(`Its folders could not be listed in ${SCAN_SECONDS} seconds.`)
    const scans = await withDeadline({ ms: SCAN_SECONDS * 1000, signal, timeoutError }, (deadline) =>
      scanPool.run(task.paths, deadline),
    )
    const now = Date.now()
    const judged = scans.map((scan) => ({ ...scan, state: availabilityOf(scan, now) }))
    const pathsThatAre = (...states: string[]) =>
      judged.flatMap(({ path, state }) => (states.includes(state) ? path : []))
    const missing = pathsThatAre('missing')
    for (const path of missing.filter((each) => !status.missing.includes(each)))
      onFault?.(collection, `${path} is missing or empty. What was indexed from it is kept.`)
    status.missing = missing
    const digest = judged.map(({ state, digest }) => state + digest).join()
    if (digest !== indexedDigest || (retry && now >= retry.at)) {
      indexedDigest = digest
      await index(pathsThatAre('filled', 'emptied'), pathsThatAre('emptied'))
    }
    return now - startedAt
  }

  async function run() {
    while (!signal.aborted) {
      const scanMs = await poll().catch((error: unknown) => {
        if (!signal.aborted && status.fault !== messageOf(error)) onFault?.(collection, messageOf(error))
        status.fault = messageOf(error)
        retryLater()
        return 0
      })
      status.progress = undefined
      const pause = Math.min(Math.max(scanMs * PAUSE_PER_SCAN, MIN_POLL_MS), MAX_POLL_MS)
      await sleep(indexedDigest ? pause : MIN_POLL_MS, undefined, { signal }).catch(() => {})
    }
    await indexPool.close()
  }

  return { status, ended: run() }
}
