import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { Cache } from '../../runtime/store/cache.ts'
import { FETCH_OCR, type OcrOptions, SEARCH_OCR } from '../readers/ocr/ocr-options.ts'
import { createReaderPool, type ReaderLimits } from '../readers/reader-pool.ts'
import type { CheckedUrl, GuardedClient } from './guarded-client.ts'
import type { PageOptions } from './page.ts'
import { createRobotsCheck } from './robots.ts'
import { httpSource } from './sources/http.ts'
import type { PageContent, PageSourceFactory } from './sources/page-source.ts'

/** The page sources, in the order in which they are tried. */
const PAGE_SOURCES: PageSourceFactory[] = [httpSource]

/** What one URL gave. Each step of a redirect chain is cached by itself, so that every caller's rules apply to each. */
type LoadedUrl = { redirect: string } | (PageContent & { retrievedAt: string })

export interface LoadOptions extends PageOptions {
  signal: AbortSignal
  /** Called before any request is sent for this caller. Throws if its budget is spent. */
  charge(): Promise<void>
}

export interface UrlLoaderOptions {
  cache: Cache
  ttlSeconds: number
  ocr?: boolean | undefined
  /** Replaces the built-in page sources. */
  sources?: PageSourceFactory[]
}

export const FETCH_READER_LIMITS: Omit<ReaderLimits, 'seconds'> = {
  memoryMb: 1024,
  // A page within these takes a few milliseconds, and starting a worker takes a hundred.
  inline: { text: 256 * 1024, markup: 256 * 1024, tags: 4000 },
}
const MAX_FAILURES = 2000
const FAILURE_TTL_MS = 30_000
/** A page that was aborted after this long would miss the next search's deadline too. */
export const SLOW_PAGE_MS = 1500

export function fetchTimeout(url: URL, timeoutMs: number): DoornoteError {
  const limit = `${timeoutMs / 1000} s (fetch.timeout)`
  return new DoornoteError('page_unreachable', `${url.href} timed out: it was not read within ${limit}.`)
}

/** Loads one URL and follows no redirect: from the cache, or else from the page sources if robots.txt allows it. */
export function createUrlLoader(client: GuardedClient, timeoutMs: number, settings: UrlLoaderOptions) {
  const { cache, ttlSeconds, sources: factories = PAGE_SOURCES } = settings
  const checkRobots = createRobotsCheck(client, timeoutMs)
  const readers = createReaderPool({ ...FETCH_READER_LIMITS, seconds: timeoutMs / 1000 })
  const sources = factories.map((create) => create({ client, readers }))
  // Recent failures, so that a search does not wait for the same dead link again. An explicit fetch ignores them.
  // Only the code and message are kept: an error's cause and stack would keep its socket and page in memory.
  const failures = new LRUCache<string, Pick<DoornoteError, 'code' | 'message'>>({
    max: MAX_FAILURES,
    ttl: FAILURE_TTL_MS,
  })

  // The pages that OCR is reading, and the page that each caller waits for. The readers' own limits bound that wait.
  const inOcr = new Set<string>()
  const awaited = new WeakMap<AbortSignal, string>()

  async function loadFromSources(
    checked: CheckedUrl,
    signal: AbortSignal,
    ocr: OcrOptions | undefined,
  ): Promise<LoadedUrl> {
    await checkRobots(checked, signal)
    for (const source of sources) {
      const outcome = await source.load(checked, signal, ocr)
      if (outcome.type === 'redirect') return { redirect: outcome.url.href }
      if (outcome.type === 'content') return { ...outcome.content, retrievedAt: new Date().toISOString() }
    }
    const reason = 'is an empty shell that needs JavaScript to show its text'
    throw new DoornoteError('page_unreadable', `${checked.url.href} ${reason}. Use another source.`)
  }

  async function loadAndRecordFailure(
    key: string,
    checked: CheckedUrl,
    signal: AbortSignal,
    limit: OcrOptions | undefined,
  ): Promise<LoadedUrl> {
    const startedAt = performance.now()
    // A shared load has its own deadline, or a stream of new callers could keep it going for ever.
    const deadline = {
      ms: timeoutMs,
      signal,
      timeoutError: () => fetchTimeout(checked.url, timeoutMs),
      isExtended: () => inOcr.has(key),
    }
    const ocr = limit && { ...limit, onProgress: () => void inOcr.add(key) }
    try {
      const loaded = await withDeadline(deadline, (inTime) => loadFromSources(checked, inTime, ocr))
      failures.delete(key)
      return loaded
    } catch (error) {
      const waited = Math.round(performance.now() - startedAt)
      if (signal.aborted) {
        const message = `${checked.url.href} had not answered after ${waited} ms.`
        if (waited >= SLOW_PAGE_MS) failures.set(key, { code: 'page_unreachable', message })
      } else if (error instanceof DoornoteError && error.code !== 'overloaded') {
        failures.set(key, { code: error.code, message: error.message })
      }
      throw error
    } finally {
      inOcr.delete(key)
    }
  }

  async function load(checked: CheckedUrl, options: LoadOptions): Promise<{ value: LoadedUrl; cached: boolean }> {
    const { charged, maxAgeSeconds, store, signal, charge } = options
    const key = `page ${checked.space} ${checked.url.href}`
    const failure = charged === false && failures.get(key)
    if (failure) throw new DoornoteError(failure.code, failure.message)
    const ocr = settings.ocr ? (charged === false ? SEARCH_OCR : FETCH_OCR) : undefined
    awaited.set(signal, key)
    const loaded = await cache.through({ key, ttlSeconds, maxAgeSeconds, store, signal }, async (shared) => {
      await charge()
      return loadAndRecordFailure(key, checked, shared, ocr)
    })
    const lacksOcr = ocr === FETCH_OCR && 'needsOcr' in loaded.value
    return lacksOcr && maxAgeSeconds !== 0 ? load(checked, { ...options, maxAgeSeconds: 0 }) : loaded
  }

  return {
    load,
    awaitsOcr: (signal: AbortSignal) => inOcr.has(awaited.get(signal) ?? ''),
    close: () => Promise.all([readers, ...sources].map((part) => part.close?.())),
  }
}
