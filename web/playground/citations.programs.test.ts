import { expect, test } from 'vitest'
import { askInPlayground as ask, PHONE } from '../../test/kit/browser.ts'
import { startDocuments } from '../../test/kit/documents.ts'
import { button, clipboard, eventually, playgroundIn, textOf, usePanel } from '../../test/kit/panel.ts'
import { answers, calls, inOrder, researches } from '../../test/kit/scripts.ts'
import { site } from '../../test/kit/web.ts'

const startPlayground = playgroundIn(usePanel())

const markdown = (text) => (response) => response.writeHead(200, { 'content-type': 'text/markdown' }).end(text)

test('pages of one site have their own numbers, and a quote is rendered, judged and shown in its page', async () => {
  const filler = Array.from({ length: 60 }, (_, n) => `Shelf ${n} holds maps.`).join('\n\n')
  const web = await site({
    '/tides': markdown(`# Harbour\n\n${filler}\n\n**High tide** is at 06:42 on Saturday.\n\n${filler}`),
    '/fares': markdown('# Fares\n\n| Ferry | Fare |\n| - | - |\n| Gull Island | 4 euros |\n| Seal Rock | 9 euros |'),
  })
  const results = ['tides', 'fares'].map((path) => ({ url: `${web.url}/${path}`, title: path, content: path }))
  const text = 'High tide is at 06:42 on Saturday [1]. The Seal Rock ferry fare is 9 euros [2].'
  const { page, answer } = await startPlayground({ model: researches(1, text), site: web, results })
  await ask(page, 'When is high tide, and what is the ferry fare to Seal Rock?')
  const chips = answer.locator('.citation')
  expect(await chips.allInnerTexts()).toEqual(['1 127.0.0.1', '2 127.0.0.1'])
  await chips.last().click()
  await textOf(answer.locator('.quote table')).toMatch(/Ferry\s+Fare\s+Seal Rock\s+9 euros/)
  await chips.first().click()
  await textOf(answer.locator('.quote')).toMatch(/Matches the claim\s+From the page\s+High tide is at 06:42/)

  await button(answer, 'Show in the source').click()
  const marks = page.getByRole('dialog').locator('mark')
  await eventually(async () => (await marks.allTextContents()).join('')).toBe('High tide is at 06:42 on Saturday.')
  await eventually(async () => (await marks.first().boundingBox()).y).toBeLessThan(700)
  expect(await page.getByRole('dialog').getByText('holds maps').count()).toBe(120)
})

test('a quote with a link in it is found in its page, and its highlight ends where it does', async () => {
  const sentence = '[High tide](/tides) is at 06:42 on Saturday, says the [harbour office](/office).'
  const web = await site({ '/a': markdown(`# Harbour\n\n${sentence} Maps are sold here.`) })
  const results = [{ url: `${web.url}/a`, title: 'Harbour', content: 'tides' }]
  const model = researches(1, 'High tide is at 06:42 on Saturday [1].')
  const { page, answer } = await startPlayground({ model, site: web, results })
  await ask(page, 'When is high tide?')
  await answer.locator('.citation').click()
  await button(answer, 'Show in the source').click()
  const dialog = page.getByRole('dialog')
  await eventually(() => dialog.locator('mark').allTextContents()).toEqual([
    'High tide',
    'is at 06:42 on Saturday, says the ',
    'harbour office',
  ])
  await textOf(dialog).not.toContain('The page has changed')
})

test("a spreadsheet's row is quoted as a table, from the document", async () => {
  const documents = startDocuments({ 'staff.csv': 'Name,Desk\nAda Quill,4\nBo Reed,7' })
  await documents.index('staff.csv')
  const model = inOrder(calls('search_documents', { query: 'Bo Reed' }), answers('Bo Reed has desk 7 [1].'))
  const { page, answer } = await startPlayground({ model, dataDir: documents.dataDir })
  await page.getByRole('checkbox', { name: 'hr' }).check()
  await ask(page, 'Where does Bo Reed sit?')
  await answer.locator('.citation').click()
  await textOf(answer.locator('.quote')).toMatch(/From the document\s+Name\s+Desk\s+Bo Reed\s+7/)
})

test("on a phone, a cell's quote opens under its table, with its conflict and its snippet", async () => {
  const text = '| Day | Tide |\n| - | - |\n| Today | High tide at the harbour is at 07:15 [1] |'
  const { page, answer } = await startPlayground({ model: researches(1, text) }, undefined, PHONE)
  await ask(page, 'When is high tide?')
  await answer.locator('td .citation').click()
  await textOf(answer.locator('.quote')).toMatch(/Conflicts.*\s+From the engine’s snippet/)
  expect((await answer.locator('.quote').boundingBox()).width).toBeGreaterThan(300)
  await button(answer, 'Show in the source').click()
  await textOf(page.getByRole('dialog')).toContain('The page was not read')
  await textOf(page.locator('mark')).toContain('06:42')
})

test('a phone held sideways leaves room for the conversation, and a code block has its own Copy', async () => {
  const sideways = { ...PHONE, viewport: { width: 740, height: 320 } }
  const { page, answer } = await startPlayground({ model: answers('Run:\n\n```sh\nls -l\n```') }, undefined, sideways)
  await ask(page, 'How?')
  expect((await page.locator('.conversation').boundingBox()).height).toBeGreaterThan(200)
  await button(answer.locator('.code-block'), 'Copy').click()
  await eventually(() => clipboard(page)).toBe('ls -l')
})
