import { DoornoteError } from '../../core/error.ts'
import type { HttpReply } from '../../runtime/http-client.ts'

export const MAX_URL_LENGTH = 8192

const REDIRECTS = new Set([301, 302, 303, 307, 308])
const WITHOUT_SCHEME = /^[^\s/:@?#.]+(\.[^\s/:@?#.]+)+(:\d+)?([/?#]|$)/
/** `localhost:8080/x`, `wiki/x` or `[::1]:8080`. Such hosts mostly serve HTTP, so no scheme is guessed for them. */
const LOCAL_WITHOUT_SCHEME = /^(?:(?:[\w-]+|\[[\da-f:]+\]):\d{1,5}(?:[/?#]|$)|localhost$|[\w-]+\/)/i

/** A fragment such as `#/guide` or `#!/guide` names a page of an app, and any other only a place in a page. */
export const hashRouteOf = ({ hash }: URL) => (/^#(?:!\/?|\/)[^/]/.test(hash) ? hash : '')

/** The URL to request, with no fragment but a hash route. `example.com/a`, as people and models type it, is taken as HTTPS. */
export function pageUrl(typed: string): URL {
  const text = typed.trim()
  if (text.length > MAX_URL_LENGTH) {
    throw new DoornoteError('url_too_long', `The URL is longer than ${MAX_URL_LENGTH} characters.`)
  }
  if (LOCAL_WITHOUT_SCHEME.test(text)) {
    throw new DoornoteError(
      'invalid_url',
      `The URL has no scheme. Type ${JSON.stringify(`http://${text}`)}, or the same with https.`,
    )
  }
  const absolute = WITHOUT_SCHEME.test(text) ? `https://${text}` : text
  if (!URL.canParse(absolute)) {
    throw new DoornoteError('invalid_url', `${JSON.stringify(text)} is not a URL such as https://example.com/page.`)
  }
  const url = new URL(absolute)
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw new DoornoteError('invalid_url', `Only http: and https: URLs are read, not ${url.protocol}`)
  }
  if (url.username || url.password) {
    throw new DoornoteError('invalid_url', 'The URL holds a user name or password. Pages behind a login are not read.')
  }
  url.hash = hashRouteOf(url)
  return url
}

/** Where a reply redirects to, or undefined if it is no redirect. */
export function redirectOf(reply: HttpReply, from: URL): URL | undefined {
  const location = REDIRECTS.has(reply.status) && reply.header('location')
  if (!location) return undefined
  // A header's bytes arrive as Latin-1. Escaping them one by one keeps a raw UTF-8 or CP949 path as it was sent.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`)
  return nextUrl(escaped.includes('#') ? escaped : escaped + from.hash, from)
}

/** A URL that a page leads to. A bad one is the site's fault, not the caller's. */
export function nextUrl(reference: string, from: URL): URL {
  try {
    return pageUrl(URL.canParse(reference, from.href) ? new URL(reference, from).href : reference)
  } catch (error) {
    if (!(error instanceof DoornoteError)) throw error
    throw new DoornoteError('page_unreachable', `${from.href} leads to a URL that cannot be read. ${error.message}`)
  }
}
