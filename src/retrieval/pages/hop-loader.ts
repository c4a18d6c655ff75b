import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { Cache } from '../../runtime/store/cache.ts'
import { createContentReader } from './content-reader.ts'
import { download } from './download.ts'
import type { CheckedUrl, GuardedClient } from './guarded-client.ts'
import type { PageOptions } from './page.ts'
import type { Content } from './read-content.ts'
import { createRobotsCheck } from './robots.ts'

/** What one URL gave. Hops are cached and shared one by one, so that each caller applies its own rules to each. */
export type Hop = { redirect: string } | (Content & { retrievedAt: string })

export interface HopOptions extends Pick<PageOptions, 'charged' | 'maxAgeSeconds' | 'store'> {
  signal: AbortSignal
  /** Called before anything is sent on this caller's behalf. */
  admit(): Promise<void>
}

interface LoaderOptions {
  network: GuardedClient
  cache: Cache
  ttlSeconds: number
  timeoutMs: number
}

const MAX_FAILURES = 2000
const FAILURE_TTL_MS = 30_000
/** A page that was given up after this long would miss the next search's deadline too. */
export const SLOW_PAGE_MS = 1500

export function tooSlow(url: URL, timeoutMs: number): DoornoteError {
  const limit = `${timeoutMs / 1000} s (fetch.timeout)`
  return new DoornoteError('page_unreachable', `${url.href} timed out: it was not read within ${limit}.`)
}

export function createHopLoader({ network, cache, ttlSeconds, timeoutMs }: LoaderOptions) {
  const checkRobots = createRobotsCheck(network, timeoutMs)
  const reader = createContentReader()
  // Spares a search's own reads from waiting on the same dead link again. A fetch that was asked for always tries.
  // Only the words are kept: an error's cause and stack keep its socket and its page alive.
  const failures = new LRUCache<string, Pick<DoornoteError, 'code' | 'message'>>({
    max: MAX_FAILURES,
    ttl: FAILURE_TTL_MS,
  })

  async function request(target: CheckedUrl, signal: AbortSignal): Promise<Hop> {
    await checkRobots(target, signal)
    const got = await download(network, target, signal)
    if (got instanceof URL) return { redirect: got.href }
    const retrievedAt = new Date().toISOString()
    return { cutBy: got.cutBy, ...(await reader.read(got, signal)), retrievedAt }
  }

  async function attempt(key: string, target: CheckedUrl, signal: AbortSignal): Promise<Hop> {
    const began = performance.now()
    // A shared load has its own deadline, or a stream of new callers could keep it going for ever.
    const deadline = { ms: timeoutMs, signal, late: () => tooSlow(target.url, timeoutMs) }
    try {
      const hop = await withDeadline(deadline, (inTime) => request(target, inTime))
      failures.delete(key)
      return hop
    } catch (error) {
      const waited = Math.round(performance.now() - began)
      if (signal.aborted) {
        const message = `${target.url.href} had not answered after ${waited} ms.`
        if (waited >= SLOW_PAGE_MS) failures.set(key, { code: 'page_unreachable', message })
      } else if (error instanceof DoornoteError && error.code !== 'overloaded') {
        failures.set(key, { code: error.code, message: error.message })
      }
      throw error
    }
  }

  async function load(target: CheckedUrl, options: HopOptions): Promise<{ value: Hop; cached: boolean }> {
    const { charged, maxAgeSeconds, store, signal, admit } = options
    const key = `page ${target.zone} ${target.url.href}`
    const failure = charged === false && failures.get(key)
    if (failure) throw new DoornoteError(failure.code, failure.message)
    return cache.through({ key, ttlSeconds, maxAgeSeconds, store, signal }, async (shared) => {
      await admit()
      return attempt(key, target, shared)
    })
  }

  return { load, close: reader.close }
}
