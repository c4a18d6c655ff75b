import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { messageOf } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import type { WatchListener } from '../collections.ts'
import type { localCollection } from '../local-collection.ts'
import type { ScoredPassage } from '../search-index.ts'
import { isSameEncoder, storedEncoder } from './encoder.ts'
import { type FillOptions, fillVectors, lacksVectors } from './fill-vectors.ts'
import { mergeHits } from './merge-hits.ts'
import { centred, signsOf } from './quantize.ts'
import { createSignIndex } from './sign-index.ts'

export const QUERY_SECONDS = 5
/** How long a search waits for a model that failed last time. Its call goes on, to see whether it is back. */
const FAILED_WAIT_MS = 250
const MAX_QUERY_CHARACTERS = 400
/** This many of the best matches by words, and of the nearest by signs, are scored by their cosines. */
const WORD_CANDIDATES = 40
const SIGN_CANDIDATES = 300
const CHECK_MS = 2000
const MAX_RETRY_MS = 60_000

type Options = Omit<FillOptions, 'onProgress'>

/** Hybrid search over one collection, and the upkeep of its vectors. */
export function collectionVectors(local: ReturnType<typeof localCollection>, options: Options) {
  const { collection, encoder, signal: closing } = options
  const signs = createSignIndex()
  const status: { fault?: string | undefined } = {}

  let hasFailed = false

  async function callEncoder(query: string, signal: AbortSignal | undefined) {
    const timeoutError = () => new Error(`The model gave no vector in ${QUERY_SECONDS} seconds.`)
    try {
      const found = await withDeadline({ ms: QUERY_SECONDS * 1000, signal, timeoutError }, async (deadline) => {
        const text = query.slice(0, MAX_QUERY_CHARACTERS).toWellFormed()
        const [[vector], known] = await Promise.all([encoder.embed([text], deadline), encoder.identify(deadline)])
        const identity = vector?.length === known.centre.length ? known : await encoder.identify(deadline, 0)
        return vector && { vector, identity }
      })
      status.fault = undefined
      hasFailed = false
      return found
    } catch (error) {
      if (signal?.aborted) return undefined
      status.fault = messageOf(error)
      hasFailed = true
      return undefined
    }
  }

  async function embedQuery(query: string, signal: AbortSignal | undefined) {
    const embedded = await (hasFailed
      ? Promise.race([callEncoder(query, closing), sleep(FAILED_WAIT_MS, undefined)])
      : callEncoder(query, signal))
    signal?.throwIfAborted()
    return embedded
  }

  async function search(
    query: string,
    count: number,
    signal: AbortSignal | undefined,
    onNotice?: (notice: string) => void,
  ) {
    const embedded = await embedQuery(query, signal)
    const loadSigns = () =>
      local.read(({ db, state }) => signs.load(db, String(storedEncoder(db)?.centre), state()?.passages ?? 0))
    while (embedded && (await loadSigns())) await yieldToEventLoop()
    const byWords = await local.search(query, Math.max(count, WORD_CANDIDATES), signal)
    const merged = await local.read(({ db }): ScoredPassage[] | undefined => {
      const stored = storedEncoder(db)
      if (!embedded || !stored || !isSameEncoder(stored, embedded.identity)) return undefined
      const vector = centred(embedded.vector, stored.centre)
      return mergeHits(db, vector, signs.nearest(signsOf(vector), SIGN_CANDIDATES), byWords, count)
    })
    if (merged) return merged
    const cause = embedded ? 'it has no vectors from its embeddings model yet' : 'its embeddings model did not answer'
    onNotice?.(`The collection "${collection}" was searched by words only: ${cause}.`)
    return byWords.slice(0, count)
  }

  async function fill(onProgress: FillOptions['onProgress']): Promise<void> {
    if (await local.read(({ db }) => lacksVectors(db, encoder.lastIdentity())))
      await fillVectors({ ...options, onProgress })
  }

  /** Follows index runs, whoever makes them, until the collections are closed. */
  async function keepFilled({ onProgress, onFault }: WatchListener): Promise<void> {
    for (let pause = CHECK_MS; !closing.aborted; ) {
      try {
        await fill(onProgress)
        if (pause > CHECK_MS) status.fault = undefined
        pause = CHECK_MS
      } catch (error) {
        status.fault = messageOf(error)
        if (pause === CHECK_MS && !closing.aborted)
          onFault?.(collection, `Its vectors are not up to date. ${status.fault}`)
        pause = Math.min(2 * pause, MAX_RETRY_MS)
      }
      await sleep(pause, undefined, { signal: closing }).catch(() => {})
    }
  }

  return { status, search, fill, keepFilled }
}
