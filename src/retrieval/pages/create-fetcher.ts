import { domainFilter } from '../../core/domain-rule.ts'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { Environment } from '../../runtime/http-client.ts'
import type { Cache } from '../../runtime/store/cache.ts'
import { ledIntoPrivate } from './address-guard.ts'
import { chargeOnDemand } from './charge-on-demand.ts'
import { createGuardedClient, type Lookup } from './guarded-client.ts'
import { createHopLoader, type HopOptions, tooSlow } from './hop-loader.ts'
import type { Fetcher, Page, PageOptions } from './page.ts'
import { nextUrl, pageUrl } from './page-url.ts'

export interface FetcherOptions {
  /** Entries must have passed `allowHostFault`. */
  allowHosts: readonly string[]
  /** Of one fetch, in US dollars. */
  price: number
  /** For a whole fetch: DNS, robots.txt, redirects, body and parsing. */
  timeoutSeconds: number
  env: Environment
  cache: Cache
  ttlSeconds: number
  /** Stands in for the system's resolver. */
  lookup?: Lookup | undefined
}

/** Refreshes and frames count too. */
export const MAX_REDIRECTS = 10

export function createFetcher(settings: FetcherOptions): Fetcher {
  const { allowHosts, price, timeoutSeconds, env, cache, ttlSeconds, lookup } = settings
  const timeoutMs = Math.ceil(timeoutSeconds * 1000)
  const network = createGuardedClient({ allowHosts, env, timeoutMs, lookup })
  const hops = createHopLoader({ network, cache, ttlSeconds, timeoutMs })

  async function follow(start: URL, options: PageOptions & HopOptions): Promise<Page> {
    const passes = domainFilter([...options.caller.domains, options.domains])
    let url = start
    let shown: URL | undefined
    let publicOnly = options.publicOnly
    let isPrivate = false
    let allCached = true
    let ledByCache = false
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!passes(url.href)) throw blockedByRule(url, start)
      const target = await network.target(url)
      if (target.zone === 'public') publicOnly = true
      else if (publicOnly) throw ledIntoPrivate(url)
      else isPrivate = true

      const loaded = await hops.load(target, options).catch((error: unknown) => {
        // A cached redirect may lead to a signed URL that has expired, or to a passing error page.
        if (ledByCache && options.maxAgeSeconds !== 0 && isSiteFault(error)) return undefined
        throw error
      })
      if (!loaded) return follow(start, { ...options, maxAgeSeconds: 0 })
      const { value: hop, cached } = loaded
      allCached &&= cached
      ledByCache ||= cached

      if ('redirect' in hop) url = new URL(hop.redirect)
      else if (hop.forward) {
        shown ??= url
        url = nextUrl(hop.forward, url)
      } else {
        // One site's words are never cited under another's address.
        const { href } = shown && isSameSite(shown, url) ? shown : url
        return { ...hop, url: href, private: isPrivate, cached: allCached }
      }
    }
    throw new DoornoteError('page_unreachable', `${start.href} redirects more than ${MAX_REDIRECTS} times.`)
  }

  return {
    async fetch(typed, options) {
      const url = pageUrl(typed)
      const read = (admit: HopOptions['admit']) =>
        withDeadline({ ms: timeoutMs, signal: options.signal, late: () => tooSlow(url, timeoutMs) }, (signal) =>
          follow(url, { ...options, signal, admit }),
        )
      if (options.charged === false) return read(async () => {})
      return chargeOnDemand(options.caller, { kind: 'fetch', price }, read)
    },
    async close() {
      await Promise.all([network.close(), hops.close()])
    },
  }
}

function blockedByRule(url: URL, start: URL): DoornoteError {
  const subject = url === start ? url.href : `${start.href} leads to ${url.href}, which`
  return new DoornoteError('domain_blocked', `${subject} is ruled out by allowed_domains or blocked_domains.`)
}

/** The same host, or one under the other, `www` aside. */
function isSameSite(...urls: [URL, URL]): boolean {
  const [a = '', b = ''] = urls.map(({ hostname }) => `.${hostname.replace(/^www\./, '')}`)
  return a.endsWith(b) || b.endsWith(a)
}

function isSiteFault(error: unknown): boolean {
  return error instanceof DoornoteError && error.code.startsWith('page_')
}
