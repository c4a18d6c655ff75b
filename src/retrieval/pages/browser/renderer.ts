import { setMaxListeners } from 'node:events'
import type { Browser, BrowserContext } from 'playwright-core'
import { DoornoteError, messageOf } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import { createSemaphore } from '../../../runtime/semaphore.ts'
import { untilAborted } from '../../../runtime/until-aborted.ts'
import type { CheckedUrl } from '../guarded-client.ts'
import type { PageSource, SourceContext, SourceOutcome, Visit } from '../sources/page-source.ts'
import { readPage } from '../sources/read-page.ts'
import type { BrowserSettings } from './find-browser.ts'
import { IDLE_MS, MAX_PAGES_AT_ONCE, MAX_RENDER_MS, MAX_WAITING_PAGES } from './limits.ts'
import { NO_NETWORK, serveNetwork } from './page-network.ts'
import { PREPARE } from './page-scripts.ts'
import { readWhenSettled } from './read-when-settled.ts'
import { firstLine, startBrowser } from './start-browser.ts'

/** Past the time to render, a page has this share more to hand over its document. */
const SNAPSHOT_SHARE = 0.5

/** A browser's pages close before it reports its own end, so it is asked. */
async function hasDied(browser: Browser): Promise<boolean> {
  await browser
    .newBrowserCDPSession()
    .then((session) => session.detach())
    .catch(() => {})
  return !browser.isConnected()
}

/** Reads pages in one browser, each in a context of its own. The browser starts on demand, and stops when idle. */
export function createRenderer(settings: BrowserSettings, source: SourceContext): Required<PageSource> {
  const { client, readers, env, timeoutMs } = source
  const limitMs = Math.min(MAX_RENDER_MS, timeoutMs / 2)
  const semaphore = createSemaphore({ maxRunning: MAX_PAGES_AT_ONCE, maxWaiting: MAX_WAITING_PAGES })
  let running: Promise<Browser> | undefined
  let users = 0
  let idleTimer: NodeJS.Timeout | undefined
  let isClosed = false

  function start(): Promise<Browser> {
    const starting = startBrowser(settings, env)
    const forget = () => {
      if (running === starting) running = undefined
    }
    starting.then((browser) => browser.on('disconnected', forget), forget)
    return starting
  }

  async function stop(): Promise<void> {
    const stopping = running
    running = undefined
    await stopping?.then((browser) => browser.close()).catch(() => {})
  }

  async function render(context: BrowserContext, checked: CheckedUrl, visit: Visit, signal: AbortSignal) {
    const { url } = checked
    const { admission } = visit
    const cookies = visit.cookies.list(checked).map(({ key: name, value }) => ({ name, value, url: url.origin }))
    const [page] = await Promise.all([
      context.newPage(),
      context.addInitScript(PREPARE),
      // The page is worth reading even if the browser rejects one of them.
      cookies.length > 0 && context.addCookies(cookies).catch(() => {}),
    ])
    context.on('page', (popup) => void popup.close().catch(() => {}))
    const session = await context.newCDPSession(page)

    async function read(html: string, cutBy: string | undefined): Promise<SourceOutcome> {
      const file = {
        url: url.href,
        kind: 'html',
        charset: 'utf-8',
        bytes: Buffer.from(html),
        cutBy,
        isApp: true,
      } as const
      const outcome = await readPage(readers, file, signal).catch((error: unknown) => {
        if (error instanceof DoornoteError && error.code === 'page_unreadable') return undefined
        throw error
      })
      if (outcome?.type !== 'content') return { type: 'next', reason: 'It showed none in the browser either.' }
      return { type: 'content', content: { ...outcome.content, readBy: 'browser', rules: admission.rules } }
    }

    return new Promise<SourceOutcome>((resolve, reject) => {
      page.on('crash', () => reject(new Error('it crashed, or ran out of memory')))
      page.on('close', () => reject(new Error('it was closed')))
      const onLeave = (next: URL) => resolve({ type: 'redirect', url: next })
      serveNetwork(context, session, { client, admission, page: checked, signal, onLeave, onFailure: reject })
        .then(async (traffic) => {
          await page.goto(url.href, { waitUntil: 'commit', timeout: 0 })
          return readWhenSettled({ session, traffic, limitMs, signal, read })
        })
        .then(resolve, reject)
    })
  }

  async function renderInNewContext(browser: Browser, checked: CheckedUrl, visit: Visit, signal: AbortSignal) {
    const context = await browser.newContext({
      proxy: NO_NETWORK,
      userAgent: client.userAgent,
      acceptDownloads: false,
      serviceWorkers: 'block',
    })
    const ms = limitMs * (1 + SNAPSHOT_SHARE)
    const timeoutError = () => new Error(`it did not respond within ${Math.round(ms / 1000)} s`)
    try {
      return await withDeadline({ ms, signal, timeoutError }, (inTime) => {
        setMaxListeners(0, inTime)
        return render(context, checked, visit, inTime)
      })
    } finally {
      // The reader does not wait for this.
      context.close().catch(() => {})
    }
  }

  async function load(checked: CheckedUrl, signal: AbortSignal, visit: Visit, mayRetry = true): Promise<SourceOutcome> {
    let browser: Browser | undefined
    try {
      if (isClosed) throw new Error('Doornote is closing.')
      running ??= start()
      browser = await untilAborted(running, signal)
      return await renderInNewContext(browser, checked, visit, signal)
    } catch (error) {
      signal.throwIfAborted()
      if (error instanceof DoornoteError) throw error
      // When the whole browser dies, most of its pages were not the cause.
      if (mayRetry && browser && (await hasDied(browser))) return load(checked, signal, visit, false)
      return { type: 'next', reason: browser ? `It failed in the browser: ${firstLine(error)}.` : messageOf(error) }
    }
  }

  return {
    async load(checked, signal, visit) {
      users++
      clearTimeout(idleTimer)
      try {
        return await semaphore('the browser', signal, () => load(checked, signal, visit))
      } finally {
        if (--users === 0) idleTimer = setTimeout(stop, IDLE_MS).unref()
      }
    },
    close() {
      isClosed = true
      clearTimeout(idleTimer)
      return stop()
    },
  }
}
