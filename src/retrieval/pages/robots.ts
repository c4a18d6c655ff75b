import { LRUCache } from 'lru-cache'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { HttpReply } from '../../runtime/http-client.ts'
import { createSingleFlight } from '../../runtime/single-flight.ts'
import { ledIntoPrivate } from './address-guard.ts'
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

/** An origin's rules, or why they could not be had. By RFC 9309 nothing is allowed then. */
type Verdict = { rules: RobotsRule[]; fileSize: number } | { failure: string }

const NO_FILE: Verdict = { rules: [], fileSize: 0 }

class TooSlow extends Error {}

/** A check that fails unless the site's robots.txt lets us read the target. */
export function createRobotsCheck(network: GuardedClient, timeoutMs: number) {
  // Half of a short deadline, so that the refusal can still name robots.txt.
  const ms = Math.min(ROBOTS_TIMEOUT_MS, timeoutMs / 2)
  const singleFlight = createSingleFlight()
  const verdicts = new LRUCache<string, Verdict>({
    max: MAX_ORIGINS,
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: (verdict) => 1 + ('rules' in verdict ? verdict.fileSize : 0),
  })

  async function download({ url, zone }: CheckedUrl, signal: AbortSignal): Promise<Verdict> {
    let target = { url: new URL('/robots.txt', url), zone }
    for (let redirects = 0; ; redirects++) {
      const from = target
      const outcome = await network.get(from, 'text/plain, */*;q=0.8', signal, (reply) => read(reply, from.url))
      if (!(outcome instanceof URL)) return outcome
      if (redirects === MAX_ROBOTS_REDIRECTS) return NO_FILE
      target = await network.target(outcome)
      if (from.zone === 'public' && target.zone === 'private') throw ledIntoPrivate(outcome)
    }
  }

  async function learn(key: string, target: CheckedUrl, signal: AbortSignal): Promise<void> {
    const deadline = { ms, signal, late: () => new TooSlow() }
    const verdict = await withDeadline(deadline, (inTime) => download(target, inTime)).catch((error: unknown) => {
      if (error instanceof TooSlow) return { failure: `did not answer within ${ms / 1000} s` }
      throw error
    })
    verdicts.set(key, verdict, { ttl: 'rules' in verdict ? RULES_TTL_MS : FAILURE_TTL_MS })
  }

  return async (target: CheckedUrl, signal: AbortSignal): Promise<void> => {
    const { url, zone } = target
    const key = `robots ${zone} ${url.origin}`
    let verdict = verdicts.get(key)
    while (!verdict) {
      await (singleFlight.join(key, signal) ?? singleFlight.start(key, signal, (shared) => learn(key, target, shared)))
      verdict = verdicts.get(key)
    }
    if ('failure' in verdict) {
      throw new DoornoteError(
        'robots_disallowed',
        `${url.origin}/robots.txt ${verdict.failure}, so the site counts as closed to robots. Try again in a minute.`,
      )
    }
    if (!robotsAllow(verdict.rules, url)) {
      throw new DoornoteError('robots_disallowed', `The site's robots.txt disallows ${url.href}. Use another source.`)
    }
  }
}

async function read(reply: HttpReply, url: URL): Promise<Verdict | URL> {
  if (reply.status >= 300) {
    discardBody(reply)
    if (reply.status >= 500 || reply.status === 429) return { failure: `answered HTTP ${reply.status}` }
    return redirectOf(reply, url) ?? NO_FILE
  }
  const body = await readBody(reply, () => MAX_ROBOTS_BYTES)
  const text = Buffer.concat(body.pieces).toString()
  // Half a line could be a wider rule than the whole.
  const end = body.cut ? Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'), 0) : text.length
  return { rules: parseRobots(text.slice(0, end), PRODUCT_TOKEN), fileSize: end }
}
