import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { findBrowser } from '../../src/retrieval/pages/browser/find-browser.ts'
import { atEnd } from './at-end.ts'
import { KEY } from './gateway.ts'

export function launchChromium(flags = []) {
  const executablePath = findBrowser(undefined, process.env)
  if (!executablePath) throw new Error('Chromium is not on PATH. On Debian: apt-get install chromium fonts-noto-cjk')
  // No name resolves, so not even a fault in the panel can reach past loopback.
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']
  return chromium.launch({ executablePath, args: [...args, ...flags] })
}

export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true }

/**
 * The panel of the gateway at `url`, in a fresh profile that holds `key`. `faults` gathers what must never happen: an
 * uncaught error, a breach of the content security policy, and a request to another origin.
 */
export async function openPanel(browser, url, { key = KEY, view = '', ...options } = {}) {
  const context = await browser.newContext({ locale: 'en-US', viewport: { width: 1280, height: 800 }, ...options })
  atEnd(() => context.close())
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  const page = await context.newPage()
  const faults = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()))
  page.on('request', (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()))
  if (key) await page.addInitScript((value) => sessionStorage.setItem('doornote.key', value), key)
  await page.goto(`${url}/${view && `#${view}`}`)
  await page.getByRole('main').waitFor()
  return { page, faults }
}

/** Sends a question in the playground, and waits until no answer is running. */
export async function askInPlayground(page, question) {
  const turns = await page.locator('.turn').count()
  await page.locator('textarea').fill(question)
  await page.keyboard.press('Enter')
  await page.locator('.turn').nth(turns).waitFor()
  await page.locator('.answer[aria-busy=true]').first().waitFor({ state: 'detached' })
}

/** The bytes that came over the wire for the page's files of one kind. */
export async function bytesLoaded(page, extension) {
  const files = await page.evaluate(() => performance.getEntriesByType('resource').map((entry) => entry.toJSON()))
  return files.filter(({ name }) => name.endsWith(extension)).reduce((sum, file) => sum + file.encodedBodySize, 0)
}

/** The accessibility violations that axe finds, except minor ones. */
export async function violations(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  const report = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }))
  return report.violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(', ')}`)
}
