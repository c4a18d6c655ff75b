import { setMaxListeners } from 'node:events'
import { DoornoteError, messageOf } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import { createSemaphore } from '../../../runtime/semaphore.ts'
import { untilAborted } from '../../../runtime/until-aborted.ts'
import type { CheckedUrl } from '../guarded-client.ts'
import type { PageSource, SourceContext, SourceOutcome, Visit } from '../sources/page-source.ts'
import { readPage } from '../sources/read-page.ts'
import type { BrowserSettings } from './find-browser.ts'
import { IDLE_MS, MAX_PAGES_AT_ONCE, MAX_RENDER_MS, MAX_WAITING_PAGES } from './limits.ts'
import { serveNetwork } from './page-network.ts'
import { readWhenSettled } from './read-when-settled.ts'
import { firstLine, startBrowser } from './start-browser.ts'
import { createTabs, type Tab, type Tabs } from './tabs.ts'

/** Past the time to render, a page has this share more to hand over its document. */
const SNAPSHOT_SHARE = 0.5

/** Reads pages in one browser, each in a context of its own. The browser starts on demand, and stops when idle. */
export function createRenderer(
  settings: BrowserSettings,
  source: SourceContext,
): Required<Pick<PageSource, 'load' | 'close'>> {
  const { client, readers, env, timeoutMs } = source
  const limitMs = Math.min(MAX_RENDER_MS, timeoutMs / 2)
  const semaphore = createSemaphore({ maxRunning: MAX_PAGES_AT_ONCE, maxWaiting: MAX_WAITING_PAGES })
  let running: Promise<Tabs> | undefined
  let users = 0
  let idleTimer: NodeJS.Timeout | undefined
  let isClosed = false

  function start(): Promise<Tabs> {
    const starting = startBrowser(settings, env).then((browser) => createTabs(browser, client.userAgent))
    const forget = () => {
      if (running === starting) running = undefined
    }
    starting.then(({ browser }) => browser.on('disconnected', forget), forget)
    return starting
  }

  async function stop(): Promise<void> {
    const stopping = running
    running = undefined
    await stopping?.then(({ browser }) => browser.close()).catch(() => {})
  }

  async function render({ context, page, session }: Tab, checked: CheckedUrl, visit: Visit, signal: AbortSignal) {
    const { url } = checked
    const { admission } = visit
    const cookies = visit.cookies.list(checked).map(({ key: name, value }) => ({ name, value, url: url.origin }))
    // The page is worth reading even if the browser rejects one of them.
    if (cookies.length > 0) await context.addCookies(cookies).catch(() => {})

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

  async function renderInNewTab(tabs: Tabs, checked: CheckedUrl, visit: Visit, signal: AbortSignal) {
    const tab = await tabs.take()
    const ms = limitMs * (1 + SNAPSHOT_SHARE)
    const timeoutError = () => new Error(`it did not respond within ${Math.round(ms / 1000)} s`)
    try {
      return await withDeadline({ ms, signal, timeoutError }, (inTime) => {
        setMaxListeners(0, inTime)
        return render(tab, checked, visit, inTime)
      })
    } finally {
      tabs.discard(tab)
    }
  }

  async function load(checked: CheckedUrl, signal: AbortSignal, visit: Visit, mayRetry = true): Promise<SourceOutcome> {
    let tabs: Tabs | undefined
    try {
      if (isClosed) throw new Error('Doornote is closing.')
      running ??= start()
      tabs = await untilAborted(running, signal)
      return await renderInNewTab(tabs, checked, visit, signal)
    } catch (error) {
      signal.throwIfAborted()
      if (error instanceof DoornoteError) throw error
      // When the whole browser dies, most of its pages were not the cause.
      if (mayRetry && (await tabs?.hasDied())) return load(checked, signal, visit, false)
      return { type: 'next', reason: tabs ? `It failed in the browser: ${firstLine(error)}.` : messageOf(error) }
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
