import { exec } from 'node:child_process'
import { resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { askInPlayground as ask, violations } from '../../test/kit/browser.ts'
import { chunkOf, sendChunks } from '../../test/kit/chat-model.ts'
import { startDocuments } from '../../test/kit/documents.ts'
import { KEY, runGateway, startGateway } from '../../test/kit/gateway.ts'
import { messagesModel, searchesHosted } from '../../test/kit/messages-model.ts'
import {
  button,
  clipboard,
  enterWhileComposing,
  eventually,
  expectOnlyText,
  HOSTILE_MARKDOWN,
  playgroundIn,
  textOf,
  usePanel,
} from '../../test/kit/panel.ts'
import { scratch } from '../../test/kit/scratch.ts'
import { answers, calls, deferred, inOrder, inPieces, refuses, researches } from '../../test/kit/scripts.ts'
import { TIDES } from '../../test/kit/web.ts'

const open = usePanel()
const startPlayground = playgroundIn(open)

test.each([
  ['gateway', 'Run by the gateway'],
  ['client', 'Run by this browser'],
])('at the %s, the timeline shows the round trip, and a citation opens its quote', async (placement, ranBy) => {
  const script = researches(1, inPieces('🌊🌊 High tide is at **06:42** [1]. Enjoy.'))
  const { page, answer, model } = await startPlayground({ model: script }, placement)
  await ask(page, 'When is high tide?')

  const steps = answer.locator('.timeline > ol > li')
  expect(await steps.allInnerTexts()).toEqual([
    expect.stringMatching(/^Model calls a tool\s+100 in · 20 out\s+[\d.]+ m?s$/),
    expect.stringMatching(`^web_search tide times\\s+\\d+ tokens\\s+[\\d.]+ m?s\\s+${ranBy}[^]*Harbour tides`),
    expect.stringMatching(/^Model answers\s+100 in · 20 out/),
  ])
  await answer.getByText('What the model read').click()
  expect(await steps.locator('pre').textContent()).toBe(model.seen[1].results[0])

  expect(await answer.locator('.markdown').textContent()).toBe('🌊🌊 High tide is at 06:42 1 tides.test. Enjoy.')
  await button(answer, '1 tides.test').press('Enter')
  const quote = answer.getByRole('figure', { name: 'Citation' })
  await textOf(quote.locator('blockquote')).toBe(TIDES[0].content)
  expect(await quote.getByRole('link').getAttribute('href')).toBe(TIDES[0].url)
  await button(answer, '1 tides.test').click()
  await quote.waitFor({ state: 'detached' })
})

test.each(['gateway', 'client'])(
  'at the %s, a follow-up cites an earlier source with no new search',
  async (placement) => {
    const { page, answer, model, engine } = await startPlayground({ model: researches() }, placement)
    await ask(page, 'When is high tide?')
    await ask(page, 'Are you sure?')
    await button(answer, '1 tides.test').click()
    await textOf(answer.locator('blockquote')).toBe(TIDES[0].content)
    expect(model.seen.at(-1).results).toEqual(model.seen[1].results)
    expect(engine.queries).toHaveLength(1)
  },
)

test('at the provider, its own search and citations are shown, and no engine of ours is asked', async () => {
  const options = { upstream: messagesModel, model: searchesHosted('tide times', TIDES) }
  const { page, answer, engine } = await startPlayground(options, 'provider')
  await ask(page, 'When is high tide?')
  await textOf(answer.locator('.timeline')).toMatch(
    /tide times\s+Run by the provider[\s\S]*Harbour tides[\s\S]*Model answers/,
  )
  await textOf(answer).toContain('The provider does not show what its model read.')
  await button(answer, '1 tides.test').click()
  await textOf(answer.locator('blockquote')).toBe(TIDES[0].content)
  expect(engine.queries).toEqual([])
})

test.each(['gateway', 'client'])('at the %s, the checklist decides what the model gets', async (placement) => {
  const documents = startDocuments({ 'leave.md': '# Leave\n\nEveryone has ten sick days.' })
  await documents.index('leave.md')
  const { page, model } = await startPlayground({ model: answers('Hi.'), dataDir: documents.dataDir }, placement)
  const box = (name) => page.getByRole('checkbox', { name })
  async function expectOffered(count, tools) {
    await page.getByText(`${count}/2 enabled`).waitFor()
    await ask(page, 'Hello')
    expect(model.seen.at(-1).tools).toEqual(tools)
  }
  await button(page, 'Web Search').click()
  await page.getByPlaceholder('Enter search query...').waitFor()
  await expectOffered(2, ['web_search', 'fetch_url'])
  await box('web_search').uncheck()
  await expectOffered(1, ['fetch_url'])
  await box('Select All').check()
  await box('Select All').uncheck()
  await expectOffered(0, [])
  await box('hr').check()
  await expectOffered(0, ['search_documents'])
})

test('two sides answer with and without search, and each goes on from its own answers', async () => {
  const script = (seen) => (seen.tools.length > 0 ? researches()(seen) : { text: 'I cannot know.' })
  const { page, model } = await startPlayground({ model: script, settings: { web_search: 'always' } })
  await button(page, 'Compare').click()
  await ask(page, 'When is high tide?')
  const [left, right] = await page.getByRole('article').all()
  await textOf(left).toContain('06:42')
  await textOf(right).toMatch(/No search[\s\S]*no tool call[\s\S]*I cannot know/)
  expect((await left.boundingBox()).y).toBe((await right.boundingBox()).y)

  await ask(page, 'And low tide?')
  const lastOf = (searching) => model.seen.findLast(({ tools }) => tools.length > 0 === searching).text
  expect(lastOf(false)).toBe('When is high tide?\nI cannot know.\nAnd low tide?')
  expect(lastOf(true)).toMatch(/^When is high tide\?\n.*\nHigh tide is at 06:42 \[1\]\.\nAnd low tide\?/s)
  await button(page, 'New chat').click()
  await ask(page, 'Anew')
  expect(lastOf(false)).toBe('Anew')
})

test('text shows as it comes, and Stop ends the request upstream and keeps that text', async () => {
  const held = deferred()
  const script = answers(['First words. ', 'Never seen.'], { pause: (index) => index > 0 && held.opened })
  const { page, answer, model } = await startPlayground({ model: script })
  await page.getByLabel('Message').fill('Go')
  await button(page, 'Send').click()
  await textOf(answer).toContain('First words.')
  await button(page, 'Stop').click()
  await textOf(answer).toMatch(/First words\.\s+Stopped\./)
  await eventually(() => model.abandoned).toBe(1)
  await button(page, 'Send').waitFor()
})

test('a long answer looks the same while it streams as when it has ended', async () => {
  const held = deferred()
  const part = '# Title\r\n\r\nText **bold**\n\n1. one\n\n2. two\n\n```\ncode\n\nmore\n```\n\n| a |\n| - |\n| b |\n\n'
  const pieces = [...inPieces(`${part.repeat(4)}The end.`, 7), '']
  const pause = (index) => (index < pieces.length - 1 ? new Promise((go) => setTimeout(go, 15)) : held.opened)
  const { page, answer } = await startPlayground({ model: answers(pieces, { pause }) })
  await page.getByLabel('Message').fill('Go')
  await page.keyboard.press('Enter')
  await textOf(answer).toContain('The end.')
  const streamed = await answer.locator('.markdown').innerHTML()
  held.open()
  await button(answer, 'Copy as code').waitFor()
  expect(await answer.locator('.markdown').innerHTML()).toBe(streamed)
  expect(await answer.locator('.markdown table').count()).toBe(4)
})

test('a refusal, a broken stream, a cut answer and a failed search each say so, and the chat goes on', async () => {
  const script = inOrder(
    refuses(400, { error: { message: 'The <b>model</b> is away.' } }),
    () => ({ raw: (response) => sendChunks(response, [chunkOf({ content: 'Half an ans' })], '') }),
    answers('Too lo', { stop: 'length' }),
    researches(),
  )
  const { page, answer, model } = await startPlayground({
    model: script,
    results: (_, reply) => reply.writeHead(500).end(),
  })
  await ask(page, 'One')
  await textOf(answer.getByRole('alert')).toContain('The <b>model</b> is away.')
  await ask(page, 'Two')
  await textOf(answer).toMatch(/Half an ans\s+The answer failed/)
  expect(model.seen[1].text).toBe('One\n\nTwo')
  await ask(page, 'Three')
  await textOf(answer).toContain('cut at the length limit')
  await ask(page, 'Four')
  await textOf(answer.locator('.failed')).toContain('search_failed')
  expect(await violations(page)).toEqual([])
})

test("the browser's loop outlasts a made-up tool, and makes a model answer after ten rounds", async () => {
  const { page, answer, engine } = await startPlayground({ model: inOrder(calls('wish'), researches(99)) }, 'client')
  await ask(page, 'When is high tide?')
  await textOf(answer).toMatch(/10 tool calls[\s\S]*There is no tool "wish"[\s\S]*High tide is at 06:42/)
  expect(engine.queries).toHaveLength(9)
})

test("a model's markup stays text, and cannot forge a citation", async () => {
  const { page, answer } = await startPlayground({
    model: answers(inPieces(HOSTILE_MARKDOWN), { reasoning: '<i>hm</i>' }),
  })
  await ask(page, '<i>Go</i>')
  await expectOnlyText(answer.locator('.markdown'))
  await answer.getByText('Reasoning').click()
  await textOf(page.locator('.turn')).toMatch(/<i>Go<\/i>[\s\S]*<i>hm<\/i>/)
})

test('Enter sends, but not during Korean composition or with Shift', async () => {
  const { page, model } = await startPlayground({ model: answers('네.') })
  await page.getByLabel('Message').fill('안')
  await enterWhileComposing(page, '녕')
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.insertText('하세요')
  await page.keyboard.press('Enter')
  await eventually(() => model.seen.map(({ text }) => text)).toEqual(['안녕\n하세요'])
})

test.each(['gateway', 'client'])(
  'code copied at the %s runs as pasted, and gives a cited answer',
  async (placement) => {
    const { page, answer, model } = await startPlayground({}, placement)
    await ask(page, 'It\'s "true,\nJSON\n$HOME `id` \\n 서울 🌊 null')
    await button(answer, 'Copy as code').click()
    const dialog = page.getByRole('dialog')
    const programs = [
      ['curl', 'ask.sh', 'sh'],
      ['Python', 'ask.py', 'python3'],
      ['TypeScript', 'ask.ts', resolve('node_modules/.bin/tsx')],
    ]
    for (const [name, file, program] of programs) {
      await dialog.getByRole('tab', { name }).click()
      await dialog.getByRole('button', { name: /^Cop/ }).click()
      const code = await dialog.locator('pre').textContent()
      await eventually(() => clipboard(page)).toBe(code)
      expect(code).not.toContain(KEY)
      // A fresh project: CommonJS, with no package installed.
      const cwd = scratch({ [file]: code, 'package.json': '{}' })
      const env = { PATH: process.env.PATH, DOORNOTE_API_KEY: KEY }
      const { stdout } = await promisify(exec)(`${program} ${file}`, { cwd, env })
      expect(stdout, name).toContain('High tide is at 06:42 ([tides.test](https://tides.test/harbour)).')
      expect(model.seen.at(-2).body.messages).toEqual(model.seen[0].body.messages)
      expect(model.seen.at(-2).body.tools).toEqual(model.seen[0].body.tools)
    }
  },
)

test('with no model, the playground says how to add one', async () => {
  const page = await open((await runGateway({})).url, { view: 'playground' })
  await textOf(page.getByRole('main')).toMatch(/No model is configured[\s\S]*--model ollama\/qwen3/)
  expect(await button(page, 'Send').isDisabled()).toBe(true)
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme })
    expect(await violations(page)).toEqual([])
  }
})

test('a model that a wildcard serves can be typed', async () => {
  const { model } = await startGateway({ model: answers('Hi.') })
  const { url } = await runGateway({ models: { 'local-*': model.settings } })
  const page = await open(url, { view: 'playground' })
  await page.getByLabel('Model').fill('local-small')
  await ask(page, 'Hello')
  await textOf(page.getByRole('article')).toMatch(/local-small[\s\S]*Hi\./)
})
