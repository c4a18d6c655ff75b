import type { Browser, BrowserContext, CDPSession, Page } from 'playwright-core'
import { NO_NETWORK } from './page-network.ts'
import { PREPARE } from './page-scripts.ts'

/** A blank page in a context of its own, for one read. */
export interface Tab {
  context: BrowserContext
  page: Page
  session: CDPSession
}

export type Tabs = ReturnType<typeof createTabs>

/** Keeps one tab open ahead of need, because starting its process is a large part of a read. */
export function createTabs(browser: Browser, userAgent: string) {
  let spare: Promise<Tab | undefined> | undefined

  async function open(): Promise<Tab> {
    const context = await browser.newContext({
      proxy: NO_NETWORK,
      userAgent,
      acceptDownloads: false,
      serviceWorkers: 'block',
    })
    try {
      const [page] = await Promise.all([context.newPage(), context.addInitScript(PREPARE)])
      context.on('page', (popup) => void popup.close().catch(() => {}))
      return { context, page, session: await context.newCDPSession(page) }
    } catch (error) {
      await context.close().catch(() => {})
      throw error
    }
  }

  return {
    browser,
    async take(): Promise<Tab> {
      const taken = spare
      spare = undefined
      return (await taken) ?? open()
    },
    /** The reader does not wait for this. */
    discard({ context }: Tab): void {
      context.close().catch(() => {})
      spare ??= open().catch(() => undefined)
    },
    /** A browser's pages close before it reports its own end, so it is asked. */
    async hasDied(): Promise<boolean> {
      await browser
        .newBrowserCDPSession()
        .then((session) => session.detach())
        .catch(() => {})
      return !browser.isConnected()
    },
  }
}
