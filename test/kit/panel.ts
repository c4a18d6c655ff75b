import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { launchChromium, openPanel } from './browser.ts'
import { startGateway } from './gateway.ts'

/** One browser for a test file. It gives `open(url, options)`, whose page fails the test on any fault. */
export function usePanel() {
  let browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser?.close())
  return async (url, options) => {
    const { page, faults } = await openPanel(browser, url, options)
    onTestFinished(() => expect(faults).toEqual([]))
    return page
  }
}

/** Gives `start(options, placement, pageOptions)`: a gateway, and its playground with that placement chosen. */
export const playgroundIn = (open) => async (options, placement, pageOptions) => {
  const gateway = await startGateway(options)
  const page = await open(gateway.url, { view: 'playground', ...pageOptions })
  if (placement) await page.locator('.model-picker select').last().selectOption(placement)
  return { ...gateway, page, answer: page.locator('.answer').last() }
}

const WAIT = { timeout: 30_000 }

/** For assertions on what a page comes to show. */
export const eventually = (read) => expect.poll(read, WAIT)

export const textOf = (locator) => eventually(() => locator.innerText())

export const button = (within, name) => within.getByRole('button', { name, exact: true })

export async function fetchUrl(page, url) {
  await page.locator('#explore-fetch').click()
  await page.locator('[name=url]').fill(url)
  await page.keyboard.press('Enter')
}

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText())

/** Markdown that tries each way to inject markup into a page. */
export const HOSTILE_MARKDOWN = [
  '<script>window.ran = 1</script><img src="https://images.test/a.png" onerror="window.ran = 1">',
  '<pre>\n<svg onload="window.ran = 1"></svg> <style>* { display: none }</style>',
  '![chart](https://images.test/b.png) [run](javascript:window.ran=1) [data](data:text/html,hi) [here](/v1/status)',
  '<button value="0">forged</button> \ufdd00 forged\ufdd0 [safe](https://safe.test/)',
].join('\n\n')

/** Checks that `HOSTILE_MARKDOWN`, shown in `locator`, is text, with links to the web only. */
export async function expectOnlyText(locator) {
  await textOf(locator).toContain('<script>window.ran = 1</script>')
  expect(await locator.locator('script, img, svg, style, button').count()).toBe(0)
  const links = await locator.locator('a').evaluateAll((all) => all.map(({ href, rel }) => ({ href, rel })))
  expect(links).toContainEqual({ href: 'https://safe.test/', rel: 'noopener noreferrer' })
  const gateway = new URL('/', locator.page().url()).href
  expect(links.filter(({ href }) => !/^https?:/.test(href) || href.startsWith(gateway))).toEqual([])
  expect(await locator.evaluate(() => window.ran)).toBeUndefined()
}

/** Types as a Korean keyboard does, and presses Enter while the last syllable is still being composed. */
export async function enterWhileComposing(page, syllable) {
  const session = await page.context().newCDPSession(page)
  await session.send('Input.imeSetComposition', { text: syllable, selectionStart: 1, selectionEnd: 1 })
  await session.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 })
  await session.send('Input.insertText', { text: syllable })
  // Safari's order: the composition has ended, and only the code tells.
  await session.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })
}
