import type { WatchListener } from '../collections.ts'
import type { IndexedSettings } from '../document-address.ts'
import type { ConfigVersion } from './listed-paths.ts'
import { createScanPool, watchCollection } from './watch-collection.ts'

interface Options extends WatchListener {
  dataDir: string
  ocr: boolean | undefined
  listedBy: ConfigVersion | undefined
  signal: AbortSignal
}

/** Watches each collection that has `paths`. `ended` resolves after the abort, when their processes are stopped. */
export function keepFresh(settings: Readonly<Record<string, IndexedSettings>>, options: Options) {
  const scanPool = createScanPool()
  const watchers = new Map(
    Object.entries(settings).flatMap(([collection, { paths }]) =>
      paths?.length ? [[collection, watchCollection({ ...options, collection, paths, scanPool })] as const] : [],
    ),
  )
  return {
    statusOf: (collection: string) => watchers.get(collection)?.status,
    ended: Promise.all([...watchers.values()].map(({ ended }) => ended)).then(scanPool.close),
  }
}
