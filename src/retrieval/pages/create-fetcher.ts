import { domainFilter } from '../../core/domain-rule.ts'
import { DoornoteError } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { publicToPrivateError } from './address-guard.ts'
import { blockedByRule } from './admission.ts'
import { createChargedWork } from './charge-on-demand.ts'
import { createCookies } from './cookies.ts'
import { createGuardedClient, type GuardedClientOptions } from './guarded-client.ts'
import { type Fetcher, NeedsScriptsError, type Page } from './page.ts'
import { nextUrl, pageUrl } from './page-url.ts'
import { createUrlLoader, fetchTimeout, type LoadOptions, type UrlLoaderOptions } from './url-loader.ts'

export interface FetcherOptions extends Omit<GuardedClientOptions, 'timeoutMs'>, UrlLoaderOptions {
  /** Of one fetch, in US dollars. */
  price: number
  /** For a whole fetch: DNS, robots.txt, redirects, body and parsing. */
  timeoutSeconds: number
}

/** Refreshes and frames count too. */
export const MAX_REDIRECTS = 10

export function createFetcher(settings: FetcherOptions): Fetcher {
  const timeoutMs = Math.ceil(settings.timeoutSeconds * 1000)
  const client = createGuardedClient({ ...settings, timeoutMs })
  const loader = createUrlLoader(client, timeoutMs, settings)
  const charged = createChargedWork()

  async function checkHost(url: URL, { privateOnly }: LoadOptions, isFirstHost: boolean, from: URL | undefined) {
    if (privateOnly && !client.isListed(url) && !(privateOnly.mayResolve && isFirstHost)) throw privateOnly.error
    const checked = await client.check(url, from)
    if (privateOnly && checked.space === 'public') throw privateOnly.error
    return checked
  }

  async function follow(start: URL, options: LoadOptions): Promise<Page> {
    const isAllowed = domainFilter([...options.caller.domains, options.domains])
    let url = start
    let from: URL | undefined
    let displayUrl: URL | undefined
    let publicOnly = options.publicOnly
    let isPrivate = false
    let allCached = true
    let anyCached = false
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!isAllowed(url.href)) throw blockedByRule(url, start)
      const checked = await checkHost(url, options, url.origin === start.origin, from)
      if (checked.space === 'public') publicOnly = true
      else if (publicOnly) throw publicToPrivateError(url)
      else isPrivate = true

      const loaded = await loader.load(checked, options).catch((error: unknown) => {
        // A cached redirect may lead to a signed URL that has expired, or to a temporary error page.
        if (anyCached && options.maxAgeSeconds !== 0 && isSiteError(error)) return undefined
        throw error
      })
      if (!loaded) return follow(start, { ...options, maxAgeSeconds: 0 })
      const { value: step, cached } = loaded
      allCached &&= cached
      anyCached ||= cached
      await options.cookies.add(checked, step.setCookies)
      from = url

      if ('redirect' in step) url = new URL(step.redirect)
      else if (step.forward) {
        displayUrl ??= url
        url = nextUrl(step.forward, url)
      } else {
        // Text from another site is cited under that site's URL.
        const { href } = displayUrl && isSameSite(displayUrl, url) ? displayUrl : url
        const { needsOcr, rules, setCookies, readBy = 'plain', ...page } = step
        return { ...page, readBy, url: href, private: isPrivate, cached: allCached }
      }
    }
    throw new DoornoteError('page_unreachable', `${start.href} redirects more than ${MAX_REDIRECTS} times.`)
  }

  return {
    async fetch(typed, options) {
      const url = pageUrl(typed)
      const read = (charge: LoadOptions['charge'], signal: AbortSignal | undefined) =>
        withDeadline(
          {
            ms: timeoutMs,
            signal,
            timeoutError: () => fetchTimeout(url, timeoutMs),
            isExtended: loader.awaitsOcr,
          },
          (signal) => follow(url, { ...options, signal, charge, cookies: createCookies() }),
        )
      if (options.charged === false) return read(async () => {}, options.signal)
      return charged.run(options, { kind: 'fetch', price: settings.price }, read)
    },
    async close() {
      await charged.close()
      await Promise.all([client.close(), loader.close()])
    },
  }
}

/** The same host, or one is a subdomain of the other. `www` is ignored. */
function isSameSite(...urls: [URL, URL]): boolean {
  const [a = '', b = ''] = urls.map(({ hostname }) => `.${hostname.replace(/^www\./, '')}`)
  return a.endsWith(b) || b.endsWith(a)
}

function isSiteError(error: unknown): boolean {
  return error instanceof DoornoteError && error.code.startsWith('page_') && !(error instanceof NeedsScriptsError)
}
