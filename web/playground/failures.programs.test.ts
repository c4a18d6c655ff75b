import { expect, test } from 'vitest'
import { askInPlayground as ask } from '../../test/kit/browser.ts'
import { chunkOf, sendChunks, streams } from '../../test/kit/chat-model.ts'
import { KEY } from '../../test/kit/gateway.ts'
import { button, eventually, playgroundIn, textOf, usePanel } from '../../test/kit/panel.ts'
import { answers, deferred, inOrder, refuses, researches, searches } from '../../test/kit/scripts.ts'
import { TIDES } from '../../test/kit/web.ts'

const startPlayground = playgroundIn(usePanel())

const hangsAfter = (text) => answers([text, 'Never seen.'], { pause: (index) => index > 0 && deferred().opened })

test('a failed side is run again alone, and Compare keeps side B', async () => {
  const alone = inOrder(refuses(500, { error: { message: 'Away.' } }), answers('I cannot know.'))
  const script = (seen) => (seen.tools.length > 0 ? researches()(seen) : alone(seen))
  const { page, answer, model } = await startPlayground({ model: script })
  await button(page, 'Compare').click()
  await ask(page, 'When is high tide?')
  await button(page, 'Try again').click()
  await textOf(answer).toContain('I cannot know.')
  expect(model.seen.slice(3).map(({ text }) => text)).toEqual(['When is high tide?'])
  await textOf(page.getByRole('article').first()).toContain('06:42')

  await page.getByLabel('Placement').last().selectOption('client')
  await button(page, 'Compare').click()
  await button(page, 'Compare').click()
  expect(await page.getByLabel('Placement').last().inputValue()).toBe('client')
})

test.each(['gateway', 'client'])(
  'at the %s, a double click sends once, and a stopped answer keeps its quotes and can be run again',
  async (placement) => {
    const script = inOrder(
      searches('tide times'),
      hangsAfter('High tide is at 06:42 [1]. And then we go'),
      answers('Anew.'),
    )
    const { page, answer } = await startPlayground({ model: script }, placement)
    await page.getByLabel('Message').fill('When is high tide?')
    await button(page, 'Send').dblclick({ delay: 30 })
    await textOf(answer).toContain('And then')
    await button(page, 'Stop').click()
    await button(answer, '1 tides.test').click()
    await textOf(answer.locator('blockquote')).toBe(TIDES[0].content)
    await button(page, 'Try again').click()
    await textOf(answer).toContain('Anew.')
    expect(await page.locator('.turn').count()).toBe(1)
  },
)

test.each(['gateway', 'client'])('at the %s, an answer that breaks off keeps its quotes', async (placement) => {
  const half = [chunkOf({ content: 'High tide is at 06:42 [1]. And then we go' })]
  const script = inOrder(searches('tide times'), () => ({ raw: (response) => sendChunks(response, half, '') }))
  const { page, answer } = await startPlayground({ model: script }, placement)
  await ask(page, 'When is high tide?')
  await button(answer, '1 tides.test').click()
  await textOf(answer).toMatch(/Matches the claim[\s\S]*The answer failed[\s\S]*Try again/)
})

test('the timeline claims no answer during a search in the browser, or after Stop', async () => {
  const { page, answer } = await startPlayground({ results: () => deferred().opened }, 'client')
  await page.getByLabel('Message').fill('Go')
  await page.keyboard.press('Enter')
  await textOf(answer.locator('.timeline')).toMatch(/1 tool call[\s\S]*Model calls a tool[\s\S]*Working/)
  await button(page, 'Stop').click()
  await textOf(answer.locator('.timeline')).toContain('No result')
  await textOf(answer).not.toMatch(/no tool call|Model answers|Run by/)
})

test('an answer that the provider searched for says so, though no call was reported', async () => {
  const annotations = [{ type: 'url_citation', url_citation: { ...TIDES[0], start_index: 0, end_index: 0 } }]
  const options = { model: streams([{ content: 'At 06:42.' }, { annotations }]), settings: { model: 'openrouter/a/b' } }
  const { page, answer } = await startPlayground(options, 'provider')
  await ask(page, 'When is high tide?')
  await textOf(answer.locator('.timeline')).toContain('searched by the provider')
  await textOf(answer).not.toContain('no tool call')
})

test("a server with no search says to use Gateway, and an upstream's error says whose it is", async () => {
  const wrongKey = refuses(401, { error: { message: 'Incorrect API key', code: 'invalid_api_key' } })
  const { page, answer } = await startPlayground({ model: wrongKey, settings: { model: 'vllm/small' } }, 'provider')
  await ask(page, 'Go')
  await textOf(answer).toContain('this server has no search of its own; use Gateway')
  await page.getByLabel('Placement').selectOption('gateway')
  await button(page, 'Try again').click()
  await textOf(answer).toMatch(/The model’s server refused the key in the gateway’s config.*\s+Incorrect API key/)
})

test('a placement that cannot be chosen says why, and a model with search off gets none at the client', async () => {
  const models = { off: { model: 'vllm/small', base_url: 'http://127.0.0.1:9', web_search: 'off' } }
  const { page, send } = await startPlayground({ config: { models, keys: { team: { key: KEY } } } })
  const greyed = () => eventually(() => page.locator('option:disabled').allTextContents())
  await greyed().toEqual(['Provider (needs an admin’s key)'])
  await page.locator('.model-picker select').first().selectOption('off')
  await greyed().toEqual(['Gateway', 'Client', 'Provider'].map((name) => `${name} (search is off for this model)`))
  expect((await send('/v1/tools/list', { model: 'off' })).json.error.message).toContain('web_search: off')
})

test('a failed search still shows what was masked', async () => {
  const script = inOrder(searches('tides guest@example.com'), answers('Sorry.'))
  const { page, answer } = await startPlayground({ model: script, results: (_, reply) => reply.writeHead(500).end() })
  await ask(page, 'Go')
  await textOf(answer.locator('.failed')).toContain('Masked: email address')
})
