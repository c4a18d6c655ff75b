import type { BrowserContext, CDPSession, WebSocketRoute } from 'playwright-core'
import { withoutFragment } from '../../../core/without-fragment.ts'
import type { HttpReply } from '../../../runtime/http-client.ts'
import type { Admission } from '../admission.ts'
import type { CheckedUrl, GuardedClient } from '../guarded-client.ts'
import { nextUrl, redirectOf } from '../page-url.ts'
import { readBody } from '../read-body.ts'
import { refuseChallenge, statusError } from '../sources/http.ts'
import { MAX_REQUESTS, MAX_RESOURCE_BYTES, MAX_SOCKETS, MAX_TRANSFER_BYTES } from './limits.ts'

/**
 * The proxy of every context. Nothing can listen on port 0, so a connection that we do not make for the page fails, in a
 * remote browser too. The bypass rule takes away the browser's exception for loopback and link-local addresses.
 */
export const NO_NETWORK = { server: 'http://127.0.0.1:0', bypass: '<-loopback>' }

/** Images, media, fonts, beacons, prefetches and endless event streams add no text. */
const LOADED_TYPES = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch', 'Preflight', 'Other'])
const CONNECTION_HEADERS =
  /^(?:host|connection|keep-alive|upgrade|te|expect|accept-encoding|content-(?:length|encoding)|transfer-encoding|alt-svc|proxy-.*)$/
/** These would tell a public host about a private page. */
const REVEALING_HEADERS = /^(?:referer|cookie)$/

interface PausedRequest {
  requestId: string
  frameId: string
  resourceType: string
  request: {
    url: string
    urlFragment?: string
    method: string
    headers: Record<string, string>
    postDataEntries?: { bytes?: string }[]
  }
}

export interface NetworkOptions {
  client: GuardedClient
  admission: Admission
  page: CheckedUrl
  signal: AbortSignal
  /** The page itself goes to another URL, which is not requested. */
  onLeave(url: URL): void
  /** The page itself could not be loaded. */
  onFailure(error: unknown): void
}

/**
 * Makes every request of a page for it, through the guarded client, so that the check is made as our socket opens and
 * the browser never sees `fetch.hosts` headers. It uses CDP, because Playwright's routes do not see redirects.
 */
export async function serveNetwork(context: BrowserContext, session: CDPSession, options: NetworkOptions) {
  const { client, admission, page, signal } = options
  const { id: mainFrame } = (await session.send('Page.getFrameTree')).frameTree.frame
  const traffic = { open: 0, requests: 0, sockets: 0, bytes: 0, isCut: false }

  function count(bytes: number): void {
    traffic.bytes += bytes
    if (traffic.bytes <= MAX_TRANSFER_BYTES && traffic.requests <= MAX_REQUESTS) return
    traffic.isCut = true
    throw new Error('the page has loaded too much')
  }

  async function admit(url: URL, resourceType: string): Promise<CheckedUrl> {
    if (resourceType !== 'Document') return admission.resource(url, page)
    // Requests are judged by the page's address space, which a public frame must not borrow.
    const { space } = await admission.resource(url, page)
    if (space !== page.space) throw new Error('a public frame in a private page')
    return admission.document(url, page, signal)
  }

  async function answer({ request, resourceType }: PausedRequest, isPage: boolean) {
    traffic.requests++
    count(0)
    const checked = isPage ? page : await admit(nextUrl(request.url, page.url), resourceType)
    const headers = Object.entries(request.headers)
      .map(([name, value]) => [name.toLowerCase(), value] as const)
      .filter(([name]) => !CONNECTION_HEADERS.test(name) && name !== 'user-agent')
      .filter(([name]) => checked.space === page.space || !REVEALING_HEADERS.test(name))
    const parts = request.postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))
    const sent = { method: request.method, headers: Object.fromEntries(headers), body: parts && Buffer.concat(parts) }
    return client.request(checked, sent, signal, async (reply) => {
      if (isPage) refuseChallenge(reply, page.url)
      if (isPage && reply.status >= 400) throw statusError(reply.status, page.url)
      const redirect = redirectOf(reply, checked.url)
      // The browser asks for the next URL as the page's own request, but a public host may not lead to a private one.
      if (redirect && !isPage) await admission.resource(redirect, checked)
      const { bytes, cut } = await readBody(reply, () =>
        Math.min(MAX_RESOURCE_BYTES, MAX_TRANSFER_BYTES - traffic.bytes),
      )
      count(cut === 'limit' ? MAX_TRANSFER_BYTES + 1 : bytes.length)
      return { responseCode: reply.status, responseHeaders: headersOf(reply), body: bytes.toString('base64') }
    })
  }

  async function intercept(paused: PausedRequest): Promise<void> {
    const { requestId, request, resourceType, frameId } = paused
    const isPage = resourceType === 'Document' && frameId === mainFrame
    traffic.open++
    try {
      if (isPage && request.url !== withoutFragment(page.url.href))
        options.onLeave(nextUrl(request.url + (request.urlFragment ?? ''), page.url))
      else if (LOADED_TYPES.has(resourceType)) {
        await session.send('Fetch.fulfillRequest', { requestId, ...(await answer(paused, isPage)) })
        return
      }
    } catch (error) {
      if (isPage) options.onFailure(error)
    } finally {
      traffic.open--
    }
    await session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
  }

  async function relay(route: WebSocketRoute): Promise<void> {
    if (++traffic.sockets > MAX_SOCKETS) return route.close()
    const checked = await admission.resource(nextUrl(route.url().replace(/^ws/, 'http'), page.url), page)
    signal.throwIfAborted()
    const socket = client.openWebSocket(checked, page.url.origin, route.protocols())
    socket.binaryType = 'arraybuffer'
    signal.addEventListener('abort', () => socket.close())
    const opened = new Promise((resolve) => socket.addEventListener('open', resolve))
    route.onMessage((message) => void opened.then(() => socket.send(message)))
    route.onClose(() => socket.close())
    socket.addEventListener('close', () => void route.close().catch(() => {}))
    socket.addEventListener('message', ({ data }) => {
      const message = typeof data === 'string' ? data : Buffer.from(data)
      try {
        count(message.length)
        route.send(message)
      } catch {
        socket.close()
      }
    })
  }

  // These fail only when the page has closed, or when a rule refuses the socket.
  session.on('Fetch.requestPaused', (paused) => void intercept(paused).catch(() => {}))
  await Promise.all([
    session.send('Fetch.enable', { patterns: [{ urlPattern: '*' }] }),
    context.routeWebSocket(/./, (route) => relay(route).catch(() => route.close().catch(() => {}))),
  ])
  return traffic
}

function headersOf(reply: HttpReply): { name: string; value: string }[] {
  return Object.entries(reply.headers)
    .filter(([name]) => !CONNECTION_HEADERS.test(name))
    .flatMap(([name, values = []]) => [values].flat().map((value) => ({ name, value })))
}
