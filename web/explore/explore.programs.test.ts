import { expect, test } from 'vitest'
import { PHONE } from '../../test/kit/browser.ts'
import { startDocuments } from '../../test/kit/documents.ts'
import { KEY, startGateway } from '../../test/kit/gateway.ts'
import {
  button,
  clipboard,
  enterWhileComposing,
  eventually,
  expectOnlyText,
  fetchUrl,
  HOSTILE_MARKDOWN,
  textOf,
  usePanel,
} from '../../test/kit/panel.ts'
import { article, site, TIDES } from '../../test/kit/web.ts'

const open = usePanel()

async function search(page, query) {
  await page.getByPlaceholder('Enter search query...').fill(query)
  await button(page, 'Search the web').click()
}

const markdown = (text) => (response) => response.writeHead(200, { 'content-type': 'text/markdown' }).end(text)

test('a newcomer sees the Search tab, searches, and learns who answered and what was masked', async () => {
  const results = [{ ...TIDES[0], publishedDate: '2026-12-30T08:00:00' }, TIDES[1]]
  const { url, engine } = await startGateway({ results, config: { keys: {}, cache: { search_ttl: 300 } } })
  const page = await open(url, { key: '' })
  await textOf(page.getByRole('tab', { selected: true })).toBe('Search')
  await textOf(page.getByRole('tabpanel')).toContain('Enter a query and click Search to find results')
  expect(await page.getByLabel('Number of results').inputValue()).toBe('5')

  await search(page, 'tides guest@example.com')
  await textOf(page.locator('.results li').first()).toMatch(
    /Harbour tides\s+https:\/\/tides.test\/harbour\s+Dec 30, 2026 · High tide at the harbour/,
  )
  const facts = page.getByRole('status')
  await textOf(facts).toMatch(/2 results\s+Answered by searxng\s+[\d.]+ m?s\s+Not from the cache/)
  await textOf(facts).toContain('Masked: email address. Sent as: tides [email]')

  await button(page, 'Search the web').click()
  await textOf(facts).toMatch(/From the cache, (just now|\d+ (second|minute)s? ago)/)
  expect(engine.queries).toHaveLength(1)
  await button(page, 'Search without cache').click()
  await textOf(facts).toContain('Not from the cache')
  expect(engine.queries).toHaveLength(2)

  await page.getByLabel('Number of results').fill('1')
  await page.keyboard.press('Enter')
  await eventually(() => page.locator('.results li').count()).toBe(1)
})

test('no results, a failed engine and a stopped gateway each show their own message', async () => {
  const gateway = await startGateway({
    results: (query, reply) => (query === 'none' ? [] : reply.writeHead(500).end()),
  })
  const page = await open(gateway.url)
  await search(page, 'none')
  await textOf(page.getByRole('tabpanel')).toContain('No results. Try other words.')
  await search(page, 'broken guest@example.com')
  await textOf(page.getByRole('status')).toContain('Masked: email address')
  await textOf(page.getByRole('alert')).toMatch(/The search failed.*search_failed[\s\S]*searxng/)
  await textOf(page.getByRole('tabpanel')).not.toContain('No results')
  await gateway.stop()
  await search(page, 'gone')
  await textOf(page.getByRole('alert')).toContain('The gateway did not answer')
})

test('one click reads a result, which can be seen raw, copied, cut and questioned', async () => {
  const filler = Array.from({ length: 30 }, (_, day) => `On day ${day} the harbour office sells maps of the coast.`)
  const web = await site({
    '/a': article('Harbour', '<b>High tide</b> is at 06:42.', ...filler, 'Ferries cost 4 euros.'),
  })
  const page = await open((await startGateway({ site: web, results: [{ ...TIDES[0], url: `${web.url}/a` }] })).url)
  await search(page, 'tides')
  await button(page, 'Open in Fetch URL').click()
  await textOf(page.locator('.markdown strong')).toBe('High tide')
  await textOf(page.getByRole('status')).toMatch(/^\d+ tokens/)

  await page.getByRole('tab', { name: 'Raw' }).click()
  const raw = page.locator('.page pre')
  await textOf(raw).toContain('**High tide** is at 06:42.')
  await button(page, 'Copy').click()
  await button(page, 'Copied').waitFor()
  expect(await clipboard(page)).toBe(await raw.textContent())

  await page.getByLabel('Length in characters').fill('120')
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('status')).toMatch(/\d+ of [\d,]+ characters/)
  await button(page, 'Read more').click()
  await textOf(raw).not.toContain('High tide')
  await page.getByLabel('Question').fill('What do ferries cost?')
  await page.keyboard.press('Enter')
  await textOf(raw).toContain('4 euros')
})

test('a refused page shows the reason', async () => {
  const robots = (response) => response.writeHead(200).end('User-agent: *\nDisallow: /')
  const web = await site({ '/robots.txt': robots })
  const { url } = await startGateway({ site: web })
  const page = await open(url)
  await fetchUrl(page, `${web.url}/a`)
  await textOf(page.getByRole('alert')).toMatch(/robots_disallowed[\s\S]*robots\.txt/)

  const korean = await open(url, { locale: 'ko-KR' })
  await korean.getByRole('tab', { name: 'URL 가져오기' }).click()
  await korean.getByRole('textbox', { name: 'URL', exact: true }).fill(`${web.url}/a`)
  await button(korean, '가져오기').click()
  await textOf(korean.getByRole('alert')).toMatch(/수집을 허용하지 않습니다[\s\S]*robots\.txt/)
})

test('markup in results and pages stays text', async () => {
  const web = await site({ '/a': markdown(HOSTILE_MARKDOWN), '/deep': markdown(`${'> '.repeat(20_000)}bottom`) })
  const title = '<img src=x onerror="window.ran = 1"> tides'
  const results = [{ url: 'https://tides.test/%3Cb%3E', title, content: '<script>window.ran = 1</script>' }]
  const page = await open((await startGateway({ site: web, results })).url)
  await search(page, 'tides')
  await textOf(page.locator('.results')).toMatch(/<img src=x[\s\S]*<b>[\s\S]*<script>/)
  expect(await page.locator('.results :is(img, script, b)').count()).toBe(0)
  await fetchUrl(page, `${web.url}/a`)
  await expectOnlyText(page.locator('.markdown'))
  await fetchUrl(page, `${web.url}/deep`)
  await textOf(page.locator('.markdown')).toContain('bottom')
})

test('Korean ranges, tables and numbered lists come out as written', async () => {
  const text =
    '물결 1~2m, 기온 3~7도, ~~취소~~\n\n| a |\n| -: |\n| x<br>y |\n\n3. three\n\n**50%**를 &lt;b&gt; &#38;lt; `&lt;`'
  const web = await site({ '/a': markdown(text) })
  const page = await open((await startGateway({ site: web })).url)
  await fetchUrl(page, `${web.url}/a`)
  await textOf(page.locator('.markdown del')).toBe('취소')
  await textOf(page.locator('.markdown td.right')).toBe('x\ny')
  await textOf(page.locator('.markdown ol[start="3"]')).toBe('three')
  await textOf(page.locator('.markdown strong')).toBe('50%')
  await textOf(page.locator('.markdown p').last()).toBe('50%를 <b> &lt; &lt;')
})

test('a long page is shown to its end', async () => {
  const web = await site({ '/a': markdown(Array.from({ length: 3000 }, (_, n) => `Line ${n}`).join('\n\n')) })
  const page = await open((await startGateway({ site: web })).url)
  await fetchUrl(page, `${web.url}/a`)
  await eventually(() => page.locator('.markdown p').count()).toBe(3000)
  expect(await page.locator('.markdown p').last().textContent()).toBe('Line 2999')
})

test('the checklist governs the search, a table row has its header, and a document opens', async () => {
  const documents = startDocuments({
    'staff.md': '# Staff\n\n| Name | Desk |\n| - | - |\n| Ada Quill | 4 |\n| Bo Reed | 7 |',
  })
  const { url, engine } = await startGateway({ dataDir: documents.dataDir })
  const page = await open(url)
  await page.getByLabel('Select All').uncheck()
  await page.getByPlaceholder('Enter search query...').fill('Bo Reed')
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('status')).toContain('no query is sent')

  await documents.index('staff.md')
  await page.evaluate(() => dispatchEvent(new Event('focus')))
  await page.getByRole('checkbox', { name: 'hr' }).check()
  await button(page, 'Search documents').click()
  await eventually(() => page.locator('.results th').allInnerTexts()).toEqual(['Name', 'Desk'])
  expect(await page.locator('.results a').count()).toBe(0)
  await button(page, 'Open in Fetch URL').click()
  await textOf(page.locator('.page')).toContain('Ada Quill')
  await fetchUrl(page, 'https://tides.test/')
  await textOf(page.getByRole('alert')).toContain('Tick fetch_url')

  await page.getByLabel('Select All').check()
  await page.getByRole('tab', { name: 'Search' }).click()
  await button(page, 'Search documents').waitFor()
  expect(engine.queries).toEqual([])
})

test("a spreadsheet's row is a table, and its file is said to come from the index", async () => {
  const documents = startDocuments({
    'staff.csv': 'Name,Team,Starts\nAda Quill,Pay | _roll_,08:30\nBo Reed,Legal,09:00',
  })
  await documents.index('staff.csv')
  const page = await open((await startGateway({ dataDir: documents.dataDir })).url)
  await page.getByRole('checkbox', { name: 'hr' }).check()
  await page.getByPlaceholder('Enter search query...').fill('Ada Quill')
  await page.keyboard.press('Enter')
  await eventually(() => page.locator('.results th').allInnerTexts()).toEqual(['Name', 'Team', 'Starts'])
  expect(await page.locator('.results td').allInnerTexts()).toEqual(['Ada Quill', 'Pay | _roll_', '08:30'])
  await button(page, 'Open in Fetch URL').click()
  await textOf(page.getByRole('status')).toMatch(/From the collection’s index\s+[\d.]+ m?s$/)
})

test("a document's passage is rendered, unless its file is plain text", async () => {
  const documents = startDocuments({ 'a.md': 'Ferries are **late**.', 'b.txt': 'Ferries are **early**.' })
  await documents.index(['a.md', 'b.txt'])
  const page = await open((await startGateway({ dataDir: documents.dataDir })).url)
  await page.getByRole('checkbox', { name: 'hr' }).check()
  await page.getByPlaceholder('Enter search query...').fill('ferries')
  await page.keyboard.press('Enter')
  const snippets = async () => (await page.locator('.snippet').allInnerTexts()).sort()
  await eventually(snippets).toEqual(['Ferries are **early**.', 'Ferries are late.'])
})

test('on a phone, a tool that is greyed out says why', async () => {
  const { url } = await startGateway({ config: { keys: { team: { key: KEY, tools: ['fetch_url'] } } } })
  const page = await open(url, PHONE)
  await textOf(page.locator('.checklist')).toMatch(/web_search\s+Not allowed for this key\s+fetch_url$/)
})

test('Back leads from an opened result to the same place, and a result opens with no earlier question', async () => {
  const web = await site({ '/19': markdown('# Maps\n\nThe office sells maps.') })
  const results = Array.from({ length: 20 }, (_, n) => ({
    url: `${web.url}/${n}`,
    title: `Page ${n}`,
    content: `Text ${n}`,
  }))
  const page = await open((await startGateway({ site: web, results })).url)
  await page.getByRole('tab', { name: 'Fetch URL' }).click()
  await page.getByLabel('Question').fill('ferries')
  await page.getByLabel('Length in characters').fill('3')
  await page.getByRole('tab', { name: 'Search' }).click()
  await page.getByLabel('Number of results').fill('20')
  await search(page, 'tides')
  const last = button(page, 'Open in Fetch URL').nth(19)
  await last.scrollIntoViewIfNeeded()
  const place = await last.boundingBox()
  await last.click()
  await textOf(page.locator('.page')).toContain('The office sells maps.')
  await textOf(page.getByRole('status')).toContain('Read by a plain request')
  await page.goBack()
  await eventually(() => last.boundingBox()).toEqual(place)
  await page.goForward()
  await page.locator('.page').waitFor()
})

test('each part of a long page opens at its top with its own range, and leads back', async () => {
  const text = Array.from({ length: 300 }, (_, n) => `Line ${1000 + n}`).join('\n\n')
  const web = await site({ '/a': markdown(text) })
  const page = await open((await startGateway({ site: web })).url)
  await page.getByRole('tab', { name: 'Fetch URL' }).click()
  await page.getByLabel('Length in characters').fill('1100')
  await fetchUrl(page, `${web.url}/a`)
  await button(page, 'Read more').click()
  await textOf(page.getByRole('status')).toContain('1,101–2,200 of 3,298 characters')
  await textOf(page.getByRole('status')).toMatch(/This is not the whole page\.\s*$/)
  const top = async () => (await page.getByText('Line 1100').boundingBox()).y
  await eventually(top).toBeGreaterThan(0)
  expect(await top()).toBeLessThan(400)
  await button(page, 'Previous part').click()
  await textOf(page.getByRole('status')).toContain('1–1,100 of 3,298 characters')
})

test('a page shows its notice and how it was read, and arithmetic stays as written', async () => {
  const plain = (response) => response.writeHead(200, { 'content-type': 'text/plain' }).end('2*3*4 and *a*')
  const web = await site({ '/plain': plain, '/md': markdown('2*3*4 is *big*') })
  const page = await open((await startGateway({ site: web })).url)
  await fetchUrl(page, `${web.url}/plain`)
  await textOf(page.locator('.page')).toContain('2*3*4 and *a*')
  await fetchUrl(page, `${web.url}/md`)
  await textOf(page.locator('.page')).toContain('2*3*4 is big')
  for (const [fields, shown] of [
    [{ truncated: true, notice: 'Pages 501-600 were not read.' }, /not the whole page\. Pages 501-600/],
    [{ read_by: 'browser' }, /Read in a browser/],
    [{ read_by: 'service' }, /Read by a service/],
    [{ ocr: true }, /Read by OCR/],
  ]) {
    const edit = async (route) => route.fulfill({ json: { ...(await (await route.fetch()).json()), ...fields } })
    await page.route('**/v1/fetch', edit, { times: 1 })
    await fetchUrl(page, `${web.url}/md`)
    await textOf(page.getByRole('status')).toMatch(shown)
  }
})

test('Enter during Korean composition does not search', async () => {
  const page = await open((await startGateway()).url, { locale: 'ko-KR' })
  const asked = []
  page.on('request', (request) => asked.push(request.postDataJSON()?.query))
  await page.getByPlaceholder('검색어를 입력하세요...').fill('서')
  await enterWhileComposing(page, '울')
  await page.keyboard.insertText(' 날씨')
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('status')).toContain('결과 2개')
  expect(asked.filter(Boolean)).toEqual(['서울 날씨'])
  expect(await page.locator('html').getAttribute('lang')).toBe('ko')
})
