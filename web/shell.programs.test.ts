import { expect, test } from 'vitest'
import { bytesLoaded, PHONE, violations } from '../test/kit/browser.ts'
import { KEY, startGateway } from '../test/kit/gateway.ts'
import { button, eventually, textOf, usePanel } from '../test/kit/panel.ts'
import { startScene, tour } from '../test/kit/panel-tour.ts'
import { sendJson, serve } from '../test/kit/serve.ts'
import { searchEngine } from '../test/kit/web.ts'

const open = usePanel()

/** The elements that overflow horizontally but should not. */
const overflowing = (page) =>
  page
    .locator('html, .rail, main > section, .conversation, dialog')
    .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className))

test.each([
  ['en', 'light', 'desktop'],
  ['ko', 'dark', 'desktop'],
  ['en', 'dark', 'phone'],
  ['ko', 'light', 'phone'],
])('in %s, %s, on a %s, every view fits and passes axe', { timeout: 300_000 }, async (locale, colorScheme, width) => {
  const scene = await startScene(locale)
  const page = await open(scene.url, { locale, colorScheme, ...(width === 'phone' && PHONE) })
  await tour(page, scene, async (view) => {
    expect([...(await violations(page)), ...(await overflowing(page))], view).toEqual([])
  })
})

test('a gateway with keys asks for one, refuses a wrong one, and keeps the right one for the tab', async () => {
  const page = await open((await startGateway()).url, { key: '' })
  const field = page.getByLabel('API key')
  for (const wrong of ['not-the-key', '열쇠']) {
    await field.fill(wrong)
    await field.press('Enter')
    await textOf(page.getByRole('alert')).toBe('The gateway does not know that key.')
  }
  await field.fill(` ${KEY} `)
  await button(page, 'Continue').click()
  await button(page, 'Search the web').waitFor()
  await page.reload()
  await button(page, 'Change key').click()
  await field.waitFor()
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(KEY)
})

test("Status shows a key its own usage and tools, and an admin everyone's", async () => {
  const engine = await searchEngine()
  const { url, send } = await startGateway({
    config: {
      keys: {
        tests: { key: KEY, admin: true },
        team: { key: 'key-of-the-team', tools: ['web_search'], searches_per_day: 5, spend_per_day: 1 },
      },
      engines: [
        { type: 'searxng', base_url: engine.url, price: 0.25 },
        {
          type: 'searxng',
          name: 'spare',
          base_url: (await searchEngine((_, reply) => reply.writeHead(500).end())).url,
        },
      ],
      cache: { search_ttl: 300 },
    },
  })
  await send('/v1/search', { query: 'one' }, { authorization: 'Bearer key-of-the-team' })
  for (const query of ['two', 'three', 'three']) await send('/v1/search', { query })

  const team = await open(url, { key: 'key-of-the-team', view: 'status' })
  await textOf(team.locator('.tiles')).toMatch(
    /Searches\s+1\s+Document searches\s+0\s+Fetches\s+0\s+Spend\s+\$0.25[\s\S]*hit rate\s+25%/,
  )
  await textOf(team.getByRole('main')).not.toContain('tests')
  await textOf(team.getByRole('table', { name: 'Caps' })).toMatch(/Searches a day\s+5\s+4[\s\S]*\$1.00\s+\$0.75/)
  await team.getByText('1/2 enabled').waitFor()
  expect(await team.getByRole('checkbox', { name: 'fetch_url' }).isDisabled()).toBe(true)

  const admin = await open(url, { view: 'status' })
  const table = (name) => textOf(admin.getByRole('table', { name }))
  await table('Keys').toMatch(/team\s+1\s+0\s+0\s+\$0.25[\s\S]*tests\s+2\s+0\s+0\s+\$0.50/)
  await table('Models').toMatch(/m\s+openai\s+Gateway/)
  await table('Engines').toMatch(/searxng\s+Healthy\s+Last answered [\s\S]*spare\s+searxng\s+Not tried yet/)
  await textOf(admin.locator('.chart.spend figcaption')).toContain('$0.75')
  await send('/v1/search/spare', { query: 'four' })
  await button(admin, 'Refresh').click()
  await table('Engines').toMatch(/spare\s+searxng\s+(In cooldown|Failing)[\s\S]*500/)
})

test('Status charts each day, shows the days as a table, and still shows engines when usage cannot be read', async () => {
  let time = '2027-03-08T12:00:00Z'
  const engines = [{ type: 'searxng', base_url: (await searchEngine()).url, price: 0.5 }]
  const { url, send } = await startGateway({ config: { engines }, now: () => new Date(time) })
  for (const query of ['one', 'two']) await send('/v1/search', { query })
  time = '2027-03-10T12:00:00Z'
  await send('/v1/search', { query: 'three' })

  const page = await open(url, { view: 'status' })
  const days = page.getByRole('img', { name: 'Searches by day' }).locator('> div')
  await eventually(() => days.evaluateAll((all) => all.map((day) => day.firstChild?.style.height ?? '0'))).toEqual([
    ...Array(27).fill('0'),
    ...['100%', '0', '50%'],
  ])
  await days.nth(27).hover()
  await textOf(page.locator('.chart.searches figcaption')).toContain('Mar 8: 2')
  await page.getByText('Show the days as a table').click()
  await textOf(page.getByRole('table', { name: 'Day' })).toMatch(/Mar 8, 2027\s+2\s+0\s+0\s+\$1.00/)
  expect(await violations(page)).toEqual([])

  await page.route('**/v1/usage?*', (route) => route.fulfill({ status: 502, body: '<h1>Bad gateway</h1>' }))
  await button(page, 'Refresh').click()
  await textOf(page.getByRole('alert')).toContain('The gateway answered with HTTP 502.')
  await textOf(page.getByRole('table', { name: 'Engines' })).toContain('Healthy')
})

test('an engine that refused the last search is not called healthy', async () => {
  const engine = await serve((request, reply) =>
    request.url.includes('odd') ? sendJson(reply, {}, 422) : sendJson(reply, { type: 'search', web: { results: [] } }),
  )
  const { url, send } = await startGateway({
    config: { engines: [{ type: 'brave', api_key: 'k', base_url: engine.url }] },
  })
  for (const query of ['tides', 'odd']) await send('/v1/search', { query })
  const page = await open(url, { view: 'status' })
  await textOf(page.getByRole('table', { name: 'Engines' })).toMatch(
    /Refused the last search[\s\S]*422[\s\S]*Last answered/,
  )
})

test('a key at its rate limit is told so in Korean, and can be changed', async () => {
  const { url, send } = await startGateway({ config: { keys: { slow: { key: KEY, requests_per_minute: 1 } } } })
  await send('/v1/status')
  const page = await open(url, { locale: 'ko-KR' })
  await textOf(page.getByRole('alert')).toContain('요청이 너무 잦습니다')
  await page.route('**/v1/status', (route) => route.fulfill({ status: 404, body: 'Not Found' }), { times: 1 })
  await button(page, '다시 시도').click()
  await textOf(page.getByRole('alert')).toContain('찾을 수 없습니다')
  await button(page, '키 변경').click()
  await page.getByLabel('API 키').waitFor()
})

test('the first load takes at most 100 KB of gzipped script', async () => {
  const bytes = await bytesLoaded(await open((await startGateway()).url), '.js')
  expect(bytes).toBeGreaterThan(0)
  expect(bytes).toBeLessThanOrEqual(100_000)
})

test('the keyboard alone opens Web Search, moves between its tabs, and comes back', async () => {
  const page = await open((await startGateway()).url)
  const focused = () => eventually(() => page.evaluate(() => document.activeElement.textContent))
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  await press('Tab', 'Tab', 'Enter')
  await page.getByLabel('Message').focus()
  await press('Tab', 'Enter')
  await eventually(() => page.locator('.explore:focus').count()).toBe(1)
  await press('Tab', 'Tab', 'Space')
  await page.getByText('0/2 enabled').waitFor()
  await press('Tab', 'Tab', 'Tab', 'ArrowRight')
  await focused().toBe('Fetch URL')
  await button(page, 'Fetch').waitFor()
  await press('Escape')
  await focused().toBe('Web Search')
  expect(await page.getByRole('tab').count()).toBe(0)
})
