import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { HttpReply } from '../../runtime/http-client.ts'
import { createSingleFlight } from '../../runtime/single-flight.ts'
import { publicToPrivateError } from './address-guard.ts'
import type { CheckedUrl, GuardedClient } from './guarded-client.ts'
import { redirectOf } from './page-url.ts'
import { discardBody, readBody } from './read-body.ts'
import { parseRobots, type RobotsRule, robotsAllow } from './robots-rules.ts'

const PRODUCT_TOKEN = 'Doornote'
export const MAX_ROBOTS_BYTES = 512 * 1024
export const MAX_ROBOTS_REDIRECTS = 5
const ROBOTS_TIMEOUT_MS = 5000
const RULES_TTL_MS = 60 * 60_000
const FAILURE_TTL_MS = 60_000
const MAX_ORIGINS = 5000
const MAX_CACHED_BYTES = 16 * 1024 * 1024

/** An origin's rules, or why they could not be fetched. By RFC 9309 nothing is allowed then. */
type RobotsFile = { rules: RobotsRule[]; fileSize: number } | { failure: string }

const NO_FILE: RobotsFile = { rules: [], fileSize: 0 }

/** A check that fails unless the site's robots.txt lets us read the URL. */
export function createRobotsCheck(client: GuardedClient, timeoutMs: number) {
  // Half of a short deadline, so that the refusal can still name robots.txt.
  const ms = Math.min(ROBOTS_TIMEOUT_MS, timeoutMs / 2)
  const singleFlight = createSingleFlight()
  const files = new LRUCache<string, RobotsFile>({
    max: MAX_ORIGINS,
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: (file) => 1 + ('rules' in file ? file.fileSize : 0),
  })

  async function download(page: CheckedUrl, signal: AbortSignal): Promise<RobotsFile> {
    let checked = { ...page, url: new URL('/robots.txt', page.url) }
    for (let redirects = 0; ; redirects++) {
      const from = checked
      const outcome = await client.request(from, { headers: { accept: 'text/plain, */*;q=0.8' } }, signal, (reply) =>
        read(reply, from.url),
      )
      if (!(outcome instanceof URL)) return outcome
      if (redirects === MAX_ROBOTS_REDIRECTS) return NO_FILE
      checked = await client.check(outcome, from.url)
      if (from.space === 'public' && checked.space === 'private') throw publicToPrivateError(outcome)
    }
  }

  async function refresh(key: string, checked: CheckedUrl, signal: AbortSignal): Promise<void> {
    const timeout = new Error(`did not answer within ${ms / 1000} s`)
    const deadline = { ms, signal, timeoutError: () => timeout }
    const file = await withDeadline(deadline, (inTime) => download(checked, inTime)).catch((error: unknown) => {
      if (error === timeout) return { failure: timeout.message }
      throw error
    })
    files.set(key, file, { ttl: 'rules' in file ? RULES_TTL_MS : FAILURE_TTL_MS })
  }

  return async (checked: CheckedUrl, signal: AbortSignal): Promise<void> => {
    const { url, space, robots } = checked
    if (robots === false) return
    const key = `robots ${space} ${url.origin}`
    let file = files.get(key)
    while (!file) {
      await (singleFlight.join(key, signal) ??
        singleFlight.start(key, signal, (shared) => refresh(key, checked, shared)))
      file = files.get(key)
    }
    if ('failure' in file) {
      throw new DoornoteError(
        'robots_disallowed',
        `${url.origin}/robots.txt ${file.failure}, so the site counts as closed to robots. Try again in a minute.`,
      )
    }
    if (!robotsAllow(file.rules, url)) {
      throw new DoornoteError('robots_disallowed', `The site's robots.txt disallows ${url.href}. Use another source.`)
    }
  }
}

async function read(reply: HttpReply, url: URL): Promise<RobotsFile | URL> {
  if (reply.status >= 300) {
    discardBody(reply)
    if (reply.status >= 500 || reply.status === 429) return { failure: `answered HTTP ${reply.status}` }
    return redirectOf(reply, url) ?? NO_FILE
  }
  const { bytes, cut } = await readBody(reply, () => MAX_ROBOTS_BYTES)
  const text = bytes.toString()
  // A truncated rule could match more paths than the full one, so it is dropped.
  const end = cut ? Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'), 0) : text.length
  return { rules: parseRobots(text.slice(0, end), PRODUCT_TOKEN), fileSize: end }
}
