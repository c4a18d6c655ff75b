import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { KEY, runGateway, startGateway } from '../kit/gateway.ts'
import { fromPyPi } from '../kit/install.ts'
import { answers, inOrder, inPieces, researches, searches } from '../kit/scripts.ts'
import { sharedPath, sharedTest } from '../kit/shared.ts'
import { searchEngine, TIDES } from '../kit/web.ts'

const LINK = TIDES[0].url
/** The wave is one character to Python and two to JavaScript, which would shift a span. */
const ANSWER = '🌊 High tide at the harbour is at 06:42 today'

async function converse(conversation, { url }, model, mode) {
  const python = join(fromPyPi('real/sdks', 'openai', 'anthropic'), 'bin/python')
  const args = [join(import.meta.dirname, 'python_sdks.py'), conversation, url, KEY, model, mode]
  const turns = JSON.parse((await promisify(execFile)(python, args, { env: {} })).stdout)
  for (const { text, streamed } of turns) expect(streamed).toBe(mode === 'stream' ? text : null)
  return turns
}

/** Two turns that search, and one that does not. */
async function threeTurns(conversation, mode) {
  const answer = answers(inPieces(`${ANSWER} [1].`))
  const script = inOrder(searches('tides'), answer, searches('tides tomorrow'), answer, answers('Yes.'))
  const gateway = await startGateway({ model: script })
  const turns = await converse(conversation, gateway, 'm', mode)
  expect(gateway.engine.queries).toEqual(['tides', 'tides tomorrow'])
  return { turns, lastRead: gateway.model.seen.at(-1) }
}

describe.each(['stream', 'whole'])('%s', (mode) => {
  const link = `([tides.test](${LINK}))`
  const linked = { text: `${ANSWER} ${link}.`, cited: [[LINK, link]] }

  test('Chat Completions', async () => {
    const { turns, lastRead } = await threeTurns('chat', mode)
    const end = { stop: 'stop', calls: 0 }
    expect(turns).toMatchObject([{ ...linked, ...end }, linked, { text: 'Yes.', ...end }])
    expect(lastRead.text).toMatch(/When is high tide\?.*06:42.*Are you sure\?/s)
  })

  test('Responses', async () => {
    const { turns, lastRead } = await threeTurns('responses', mode)
    expect(turns).toMatchObject([
      { ...linked, queries: ['tides'], stop: 'completed' },
      { ...linked, queries: ['tides tomorrow'] },
      { text: 'Yes.', queries: [] },
    ])
    expect(lastRead.results).toEqual([expect.stringContaining(TIDES[0].content), expect.any(String)])
  })

  test('Messages', async () => {
    const { turns, lastRead } = await threeTurns('messages', mode)
    const quoted = { text: `${ANSWER}.`, cited: [[LINK, TIDES[0].content]], stop: 'end_turn' }
    expect(turns).toMatchObject([
      { ...quoted, queries: ['tides'] },
      { ...quoted, queries: ['tides tomorrow'] },
      { text: 'Yes.', queries: [] },
    ])
    expect(lastRead.results).toEqual([expect.stringContaining(TIDES[0].content), expect.any(String)])
  })

  sharedTest('the hands-on request gets an answer with its source, after exactly one search', async () => {
    const model = await chatModel(researches(1, '오늘 서울은 맑습니다 [1].'))
    // This file has the loop read result pages, so the result is on loopback.
    const engine = await searchEngine(() => [{ ...TIDES[1], url: `${engine.url}/seoul` }])
    const env = {
      LITELLM_MASTER_KEY: KEY,
      VLLM_API_BASE: `${model.url}/v1`,
      VLLM_API_KEY: 'k',
      SEARXNG_URL: engine.url,
    }
    const gateway = await runGateway(sharedPath('samples/litellm-configs/00-hands-on.yaml'), { env })
    expect(await converse('hands_on', gateway, 'local-tool-model', mode)).toMatchObject([
      { text: `오늘 서울은 맑습니다 ([127.0.0.1](${engine.url}/seoul)).`, stop: 'stop', calls: 0 },
    ])
    expect(engine.requests).toMatchObject([{ path: '/search' }])
  })
})
