import { expect, onTestFinished, test, vi } from 'vitest'
import { startDocuments } from '../kit/documents.ts'
import { runGateway } from '../kit/gateway.ts'
import { startEncoder } from './encoder.ts'

const FILES = {
  'd/a.txt': 'Employees who are ill may stay home for ten days.',
  'd/b.txt': '급여는 매달 25일에 은행 계좌로 지급된다.',
  'd/c.txt': 'Cars must be left in the underground garage.',
  'd/d.txt': '비밀번호는 석 달마다 바꾸어야 한다.',
}
const QUESTIONS = {
  'sick leave': 'd/a.txt',
  'salary payday': 'd/b.txt',
  '주차 장소': 'd/c.txt',
  'password rotation': 'd/d.txt',
}

test('a real encoder finds passages in other words and another language, and words go on when it stops', async () => {
  const { settings, stop } = await startEncoder()
  onTestFinished(stop)
  const { dataDir, at } = startDocuments(FILES)
  const config = { models: { encoder: settings }, collections: { hr: { paths: [at('d')], embeddings: 'encoder' } } }
  const { send } = await runGateway(config, { dataDir })
  const search = async (query) => (await send('/v1/search', { query, collections: ['hr'] })).json
  const isFilled = async () => expect((await send('/v1/collections/hr')).json.embeddings).toMatchObject({ passages: 4 })
  await vi.waitFor(isFilled, { timeout: 120_000, interval: 500 })

  for (const [query, title] of Object.entries(QUESTIONS)) {
    const { results, notice } = await search(query)
    expect([results[0]?.title, notice], query).toEqual([title, undefined])
  }
  stop()
  expect(await search('garage')).toMatchObject({
    results: [{ title: 'd/c.txt' }],
    notice: expect.stringContaining('words only'),
  })
}, 900_000)
