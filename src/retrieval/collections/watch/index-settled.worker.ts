import { setTimeout as sleep } from 'node:timers/promises'
import { type IndexOptions, type IndexReport, indexPaths, type Progress } from '../index-paths.ts'
import { currentStamp, scanPath } from './scan-paths.worker.ts'

/** A file is read, or taken for deleted, only when it has stayed the same for this long. */
export const SETTLE_MS = 1000
const PROGRESS_MS = 200

export interface IndexTask extends Pick<IndexOptions, 'dataDir' | 'collection' | 'ocr' | 'listedBy'> {
  paths: string[]
  /** The paths whose files were deleted. Any other that has no files is left alone. */
  emptied: string[]
  /** The stamps of the files that an earlier run could not read, and that are not tried again until they change. */
  refused: Map<string, string | undefined>
}

export interface IndexResult extends Pick<IndexTask, 'refused'> {
  report: IndexReport
  /** A file was being written, and was left for the next run. */
  isUnsettled: boolean
}

/** One index run over folders that others may be writing to. */
export default async function indexSettled(task: IndexTask, tell: (progress: Progress) => void): Promise<IndexResult> {
  const scans = task.paths.map((path) => ({ path, ...scanPath(path) }))
  const usable = scans.filter(
    ({ path, identity, stamps }) => identity && (stamps.size > 0 || task.emptied.includes(path)),
  )
  const stamps = new Map(usable.flatMap((scan) => [...scan.stamps]))
  // The index may know a file under another path, through a link, so stamps are compared without their paths.
  const seen = new Set(stamps.values())
  const refused = new Map([...task.refused].filter(([path, stamp]) => currentStamp(path) === stamp))
  let lastStamp: string | undefined
  let isUnsettled = usable.length < scans.length
  let toldAt = 0
  await sleep(SETTLE_MS)

  const report = await indexPaths(
    usable.map(({ path }) => path),
    {
      ...task,
      onProgress(progress) {
        if (Date.now() - toldAt < PROGRESS_MS) return
        toldAt = Date.now()
        tell(progress)
      },
      watch: {
        defers(path) {
          lastStamp = currentStamp(path)
          const isChanging = lastStamp ? !seen.has(lastStamp) : stamps.get(path) !== undefined
          isUnsettled ||= isChanging
          return isChanging || refused.has(path)
        },
        onRefused: (path) => refused.set(path, lastStamp),
      },
    },
  )
  return { report, refused, isUnsettled }
}
