import type { Cookie, CookieJar } from 'tough-cookie'
import type { CheckedUrl } from './guarded-client.ts'

export type Cookies = ReturnType<typeof createCookies>

/** The cookies of one fetch. Most fetches meet none, and never load the library. */
export function createCookies() {
  const jars = new Map<string, CookieJar>()
  // A cookie is shared among ports and subdomains, but one that was given for `fetch.hosts` headers is as secret as they.
  const nameOf = ({ url, space, headers }: CheckedUrl) => (headers ? url.origin : space)

  return {
    async add(from: CheckedUrl, setCookies: readonly string[] = []): Promise<void> {
      if (setCookies.length === 0) return
      const { CookieJar } = await import('tough-cookie')
      const jar = jars.get(nameOf(from)) ?? new CookieJar()
      jars.set(nameOf(from), jar)
      for (const line of setCookies) jar.setCookieSync(line, from.url.href, { ignoreError: true })
    },
    list: (to: CheckedUrl): Cookie[] => jars.get(nameOf(to))?.getCookiesSync(to.url.href) ?? [],
    headerFor: (to: CheckedUrl): string => jars.get(nameOf(to))?.getCookieStringSync(to.url.href) ?? '',
  }
}
