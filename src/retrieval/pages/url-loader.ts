import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { Cache } from '../../runtime/store/cache.ts'
import { FETCH_OCR, SEARCH_OCR } from '../readers/ocr/ocr-options.ts'
import { createReaderPool, type ReaderLimits } from '../readers/reader-pool.ts'
import { createAdmission } from './admission.ts'
import { HOW_TO_TURN_ON } from './browser/find-browser.ts'
import type { Cookies } from './cookies.ts'
import type { CheckedUrl, GuardedClient } from './guarded-client.ts'
import { NeedsScriptsError, type PageOptions } from './page.ts'
import { createRobotsCheck } from './robots.ts'
import { browserSource } from './sources/browser.ts'
import { httpSource } from './sources/http.ts'
import { markdownAlternateSource } from './sources/markdown-alternate.ts'
import type { PageContent, PageSourceFactory, SourceSettings, Visit } from './sources/page-source.ts'
import { plainFormSource } from './sources/plain-form.ts'
import { serviceSource } from './sources/service.ts'

/** The page sources, in the order in which they are tried. Those after `httpSource` see only JavaScript shells. */
const PAGE_SOURCES: PageSourceFactory[] = [
  plainFormSource,
  httpSource,
  markdownAlternateSource,
  browserSource,
  serviceSource,
]

/** What one URL gave. Each step of a redirect chain is cached by itself, so that every caller's rules apply to each. */
type LoadedUrl = ({ redirect: string } | (PageContent & { retrievedAt: string })) & {
  /** Those of a step that leads on. Such a step is never cached. */
  setCookies?: string[]
}

const leadsOn = (step: LoadedUrl) => 'redirect' in step || step.forward !== undefined

export interface LoadOptions extends PageOptions {
  signal: AbortSignal
  cookies: Cookies
  /** Called before any request is sent for this caller. Throws if its budget is spent. */
  charge(): Promise<void>
}

export interface UrlLoaderOptions extends SourceSettings {
  cache: Cache
  ttlSeconds: number
  ocr?: boolean | undefined
  /** Replaces the built-in page sources. */
  sources?: PageSourceFactory[]
}

export const FETCH_READER_LIMITS: Omit<ReaderLimits, 'seconds'> = {
  memoryMb: 1024,
  // A page within these takes a few milliseconds, and starting a worker takes a hundred.
  inline: {
    text: 256 * 1024,
    markup: 256 * 1024,
    html: { bytes: 1536 * 1024, tags: 16_000, nodes: 6000, characters: 100_000 },
  },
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
  const { cache, ttlSeconds, env, browser, service, sources: factories = PAGE_SOURCES } = settings
  const checkRobots = createRobotsCheck(client, timeoutMs)
  const readers = createReaderPool({ ...FETCH_READER_LIMITS, seconds: timeoutMs / 1000 })
  // The first page is still a search or a download away, so the reader loads in time that would be spent waiting.
  readers.preload()
  const sources = factories.flatMap((create) => create({ client, readers, timeoutMs, env, browser, service }) ?? [])
  // Recent failures, so that a search does not wait for the same dead link again. An explicit fetch ignores them.
  // Only the code and message are kept: an error's cause and stack would keep its socket and page in memory.
  const failures = new LRUCache<string, Pick<DoornoteError, 'code' | 'message'>>({
    max: MAX_FAILURES,
    ttl: FAILURE_TTL_MS,
  })

  // The pages that OCR is reading, and the page that each caller waits for. The readers' own limits bound that wait.
  const inOcr = new Set<string>()
  const awaited = new WeakMap<AbortSignal, string>()

  async function loadFromSources(checked: CheckedUrl, signal: AbortSignal, visit: Visit): Promise<LoadedUrl> {
    await checkRobots(checked, signal)
    const reasons: string[] = []
    let markdownUrl: string | undefined
    for (const source of sources) {
      if (visit.plainOnly && source.runsScripts) throw new NeedsScriptsError(checked.url)
      const { setCookies, ...outcome } = await source.load(checked, signal, { ...visit, markdownUrl })
      if (outcome.type === 'next') {
        markdownUrl ??= outcome.markdownUrl
        if (outcome.reason) reasons.push(outcome.reason)
        continue
      }
      const retrievedAt = new Date().toISOString()
      const step = outcome.type === 'redirect' ? { redirect: outcome.url.href } : { ...outcome.content, retrievedAt }
      return setCookies?.length && leadsOn(step) ? { ...step, setCookies } : step
    }
    if (!browser) reasons.push(HOW_TO_TURN_ON)
    const cause = `${checked.url.href} is an empty shell that needs JavaScript to show its text.`
    throw new DoornoteError('page_unreadable', [cause, ...reasons].join(' '))
  }

  async function loadAndRecordFailure(
    key: string,
    checked: CheckedUrl,
    signal: AbortSignal,
    visit: Visit,
  ): Promise<LoadedUrl> {
    const startedAt = performance.now()
    // A shared load has its own deadline, or a stream of new callers could keep it going for ever.
    const deadline = {
      ms: timeoutMs,
      signal,
      timeoutError: () => fetchTimeout(checked.url, timeoutMs),
      isExtended: () => inOcr.has(key),
    }
    const ocr = visit.ocr && { ...visit.ocr, onProgress: () => void inOcr.add(key) }
    try {
      const loaded = await withDeadline(deadline, (inTime) => loadFromSources(checked, inTime, { ...visit, ocr }))
      failures.delete(key)
      return loaded
    } catch (error) {
      const waited = Math.round(performance.now() - startedAt)
      if (signal.aborted) {
        const message = `${checked.url.href} had not answered after ${waited} ms.`
        if (waited >= SLOW_PAGE_MS) failures.set(key, { code: 'page_unreachable', message })
      } else if (
        error instanceof DoornoteError &&
        error.code !== 'overloaded' &&
        !(error instanceof NeedsScriptsError)
      ) {
        failures.set(key, { code: error.code, message: error.message })
      }
      throw error
    } finally {
      inOcr.delete(key)
    }
  }

  /** `variant` keeps apart the copies of a page that depend on the caller's rules. */
  async function load(
    checked: CheckedUrl,
    options: LoadOptions,
    variant = '',
  ): Promise<{ value: LoadedUrl; cached: boolean }> {
    const { charged, maxAgeSeconds, signal, charge, cookies, plainOnly } = options
    const key = `page ${checked.space}${checked.headers ? ' with headers' : ''} ${checked.url.href}${variant}`
    const failure = charged === false && failures.get(key)
    if (failure) throw new DoornoteError(failure.code, failure.message)
    const ocr = settings.ocr ? (charged === false ? SEARCH_OCR : FETCH_OCR) : undefined
    const admission = createAdmission(client, checkRobots, options)
    // A store is shared with programs that lack the headers, and a page may repeat them.
    const store = checked.headers ? false : options.store
    const hasCookies = cookies.headerFor(checked) !== ''
    const keep = (step: LoadedUrl) => !step.setCookies && !(hasCookies && leadsOn(step))
    awaited.set(signal, key)
    const loading = cache.through({ key, ttlSeconds, maxAgeSeconds, store, signal, keep }, async (shared) => {
      await charge()
      return loadAndRecordFailure(key, checked, shared, { admission, cookies, ocr, plainOnly })
    })
    const loaded = await loading.catch((error: unknown) => {
      // It joined the load of a caller who may run no scripts.
      if (error instanceof NeedsScriptsError && !plainOnly) return undefined
      throw error
    })
    if (!loaded) return load(checked, options, variant)
    const { value, cached } = loaded
    if ('rules' in value && value.rules !== admission.rules) return load(checked, options, ` ${admission.rules}`)
    const lacksOcr = ocr === FETCH_OCR && 'needsOcr' in value
    // The site may have sent that visitor on because it had no cookie.
    const lacksCookies = cached && hasCookies && leadsOn(value)
    const isOutdated = (lacksOcr || lacksCookies) && maxAgeSeconds !== 0
    return isOutdated ? load(checked, { ...options, maxAgeSeconds: 0 }, variant) : loaded
  }

  return {
    load,
    awaitsOcr: (signal: AbortSignal) => inOcr.has(awaited.get(signal) ?? ''),
    close: () => Promise.all([readers, ...sources].map((part) => part.close?.())),
  }
}
