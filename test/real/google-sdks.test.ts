import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { KEEP_ALIVE_MS } from '../../src/gateway/answer-request.ts'
import { chunkOf, sendChunks } from '../kit/chat-model.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { fromPyPi } from '../kit/install.ts'
import { answers, calls, inOrder, inPieces, researches, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { TIDES } from '../kit/web.ts'

const ANSWER = '🌊 오늘 서울은 맑고 최고 기온은 영상 3도입니다'
const breaksOff = () => ({ raw: (response) => sendChunks(response, [chunkOf({ content: 'High tide' })], '') })

/** A search that lasts until the gateway has sent a keep-alive. */
const slowly = () => sleep(KEEP_ALIVE_MS + 500, TIDES)

describe.each(['stream', 'whole'])('%s', (mode) => {
  const results = mode === 'stream' ? slowly : TIDES

  test("Python's google-genai searches, calls a function, lists, counts and fails", async () => {
    const answer = answers(inPieces(`${ANSWER} [2].`))
    const told = (seen) => ({ text: `It is ${seen.results[0]}.` })
    const model = inOrder(searches('tides'), answer, answer, calls('clock', { time_zone: '서울' }), told, breaksOff)
    const gateway = await startGateway({ model, results })
    const python = join(fromPyPi('real/genai', 'google-genai'), 'bin/python')
    const args = [join(import.meta.dirname, 'python_genai.py'), gateway.url, KEY, mode]
    const cited = { text: `${ANSWER}.`, cited: [[TIDES[1].url, expect.stringMatching(`^${ANSWER}\\.?$`)]] }
    expect(JSON.parse((await promisify(execFile)(python, args, { env: {} })).stdout)).toEqual({
      searched: [cited, cited],
      called: { text: 'It is 06:00 in 서울.', cited: [] },
      failed: [502, 'UNAVAILABLE'],
      models: ['models/m'],
      tokens: expect.any(Number),
    })
    expect(gateway.engine.queries).toEqual(['tides'])
  })

  test('@google/genai gets a cited answer', async () => {
    const { say } = SDK_CLIENTS.gemini(await startGateway({ model: researches(), results }), mode === 'stream')
    expect(await say('When is high tide?', { search: true })).toMatchObject({ cited: [TIDES[0].url], stop: 'stop' })
  })
})
