// The panel in Chromium: the script on first load, a streamed answer, search results and a large page.
// It needs a built panel. Times are the CPU time of the page's main thread, unless a column says "wall".
import { setTimeout as sleep } from 'node:timers/promises'
import { endAll } from '../test/kit/at-end.ts'
import { bytesLoaded, launchChromium, openPanel } from '../test/kit/browser.ts'
import { startGateway } from '../test/kit/gateway.ts'
import { inPieces, researches } from '../test/kit/scripts.ts'
import { article, site, TIDES } from '../test/kit/web.ts'
import { printTable } from './report.ts'

const TOKEN_CHARACTERS = 4
const TOKENS_PER_MS = 2
const LENGTHS = [5000, 50_000]

const sentence = (n) => `On day ${n} the **harbour office** sells maps, and 여객선은 \`17:30\`에 출발합니다.`
const cited = 'High tide at the harbour is at 06:42 today [1].'

/** How an answer starts, and its n-th part. All but the first are one block that grows to the end. */
const SHAPES = {
  'Cited prose': ['', (n) => `## Day ${n}\n\n${sentence(n)} ${sentence(n + 1)} ${cited}\n\n- one\n- two\n\n`],
  'One list': ['', (n) => `${n + 1}. ${sentence(n)}\n`],
  'One table': ['| Day | Note |\n| - | - |\n', (n) => `| ${n} | ${sentence(n)} |\n`],
  'One code block': ['```js\n', (n) => `const tide${n} = await harbour.tideOn(${n}, { unit: 'metres' })\n`],
}

function textOf([start, part], characters) {
  let text = start
  for (let n = 0; text.length < characters; n++) text += part(n)
  return text.slice(0, characters)
}

const browser = await launchChromium()

/** What the page's main thread does from the start of `act` until the frame after it. */
async function measure(page, act) {
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] })
  const startedAt = performance.now()
  await act()
  await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))')
  const wall = performance.now() - startedAt
  const { metrics } = await session.send('Performance.getMetrics')
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()))
  await session.detach()
  const threads = traceEvents.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid)
  const tasks = traceEvents
    .filter(({ name, tid }) => name === 'RunTask' && threads.includes(tid))
    .map(({ tdur = 0 }) => tdur / 1000)
  const metric = (wanted) => 1000 * metrics.find(({ name }) => name === wanted).value
  const longest = tasks.reduce((most, task) => Math.max(most, task), 0)
  const slow = tasks.filter((task) => task > 1000 / 60).length
  return { wall, longest, slow, script: metric('ScriptDuration'), all: metric('TaskDuration') }
}

/** Playwright's own waits would search all of a large page again and again, and be counted as its work. */
async function shown(page, selector) {
  const has = (wanted) => page.evaluate((each) => document.querySelector(each) !== null, wanted)
  while (!(await has(`${selector}, .problem`))) await sleep(20)
  if (await has('.problem')) throw new Error(await page.locator('.problem').innerText())
}

async function firstLoad() {
  const { page } = await openPanel(browser, (await startGateway()).url)
  const sizes = [await bytesLoaded(page, '.js'), await bytesLoaded(page, '.css')]
  printTable(['First load, gzipped', 'Script', 'Styles'], [['Bytes', ...sizes]])
}

async function stream(shape, tokens) {
  const pieces = inPieces(textOf(SHAPES[shape], tokens * TOKEN_CHARACTERS), TOKEN_CHARACTERS)
  const pause = (index) => index % (10 * TOKENS_PER_MS) === 0 && sleep(10)
  const { url } = await startGateway({ model: (seen) => ({ ...researches(1, pieces)(seen), pause }) })
  const { page } = await openPanel(browser, url, { view: 'playground' })
  await page.locator('textarea').fill('When is high tide?')
  const ended = () => page.waitForEvent('requestfinished', { timeout: 0 })
  const { longest, slow, script, all } = await measure(page, async () => {
    await Promise.all([ended(), page.keyboard.press('Enter')])
    await shown(page, '.answer > footer')
  })
  if ((await page.locator('.markdown').textContent()).length < tokens) throw new Error(`${shape} was not shown.`)
  await endAll()
  const perToken = (ms) => Math.round((1000 * ms) / tokens)
  return [shape, tokens, longest.toFixed(0), slow, perToken(script), perToken(all)]
}

async function explore() {
  const results = Array.from({ length: 20 }, (_, n) => ({ ...TIDES[n % 2], url: `https://tides.test/${n}` }))
  const paragraphs = (count) => Array.from({ length: count }, (_, n) => sentence(n).repeat(3).replace(/[*`]/g, ''))
  const web = await site({
    '/100': article('Tides', ...paragraphs(500)),
    '/1000': article('Tides', ...paragraphs(5000)),
  })
  const { url } = await startGateway({ results, site: web })
  async function row(label, tab, fields, shows) {
    const { page } = await openPanel(browser, url)
    await page.locator(`#explore-${tab}`).click()
    for (const [name, value] of Object.entries(fields)) await page.locator(`[name=${name}]`).fill(value)
    const { wall, longest, all } = await measure(page, () =>
      page.keyboard.press('Enter').then(() => shown(page, shows)),
    )
    return [label, ...[all, longest, wall].map((ms) => ms.toFixed(0))]
  }
  const rows = []
  for (const count of ['5', '20'])
    rows.push(await row(`${count} results`, 'search', { count, query: 'tides' }, '.results'))
  for (const size of [100, 1000]) {
    const fields = { length: `${size}000`, url: `${web.url}/${size}` }
    const label = `A page of ${(1000 * size).toLocaleString('en')} characters`
    rows.push(await row(`${label}, its start`, 'fetch', fields, '.markdown'))
    rows.push(await row(`${label}, all of it`, 'fetch', fields, '.markdown[aria-busy=false]'))
  }
  printTable(['From Enter until shown', 'All work, ms', 'Longest task, ms', 'Wall, gateway included, ms'], rows)
}

try {
  await firstLoad()
  await explore()
  await endAll()
  const rows = []
  for (const shape of Object.keys(SHAPES)) for (const tokens of LENGTHS) rows.push(await stream(shape, tokens))
  const head = ['Tokens', 'Longest task, ms', 'Tasks over 16.7 ms', 'Script, µs a token', 'All work, µs a token']
  printTable([`Streamed at ${1000 * TOKENS_PER_MS} tokens a second`, ...head], rows)
} finally {
  await endAll()
  await browser.close()
}
