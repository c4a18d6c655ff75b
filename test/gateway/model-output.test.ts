import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { answers, calls, inOrder, inPieces, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'

const LOCK = [{ url: 'https://canal.test/lock', title: 'Lock', content: 'The lock is closed until 14 March.' }]

function report(name) {
  const { turns } = JSON.parse(readFileSync(new URL(`../samples/${name}.json`, import.meta.url), 'utf8'))
  return turns.map((turn) => (turn.text ? answers(inPieces(turn.text)) : calls('web_search', turn.arguments)))
}

const CASES = Object.keys(SDK_CLIENTS).flatMap((client) =>
  ['stray-closer', 'dsml-call', 'private-use-marker'].map((name) => [name, client]),
)

test.each(CASES)('%s gives a search and a clean, cited answer on %s', async (name, client) => {
  const gateway = await startGateway({ model: inOrder(...report(name)), results: LOCK })
  const { text, cited } = await SDK_CLIENTS[client](gateway, true).say('Is the lock open?', { search: true })
  expect(gateway.engine.queries).toEqual(['canal lock closure'])
  expect(text).toContain('closed until 14 March')
  expect(text).not.toMatch(/[<>\ue200-\ue202]|turn0/)
  expect(cited).toEqual([LOCK[0].url])
})

test.each([
  ['["lock closure", "lock opening"]', ['retry']],
  ["['lock closure', 'lock opening']", ['retry']],
  [['lock closure', 'lock opening'], ['retry']],
  ['["lock closure"]', ['lock closure', 'retry']],
  ['[solved] lock closure', ['[solved] lock closure', 'retry']],
])('the query %j is searched as text, or the model is told to split it', async (query, searched) => {
  const model = inOrder(calls('web_search', { query }), searches('retry'), answers('Done.'))
  const gateway = await startGateway({ model })
  await SDK_CLIENTS.messages(gateway, false).say('Is the lock open?', { search: true })
  expect(gateway.engine.queries).toEqual(searched)
  expect(gateway.model.seen[1].results[0].includes('not a list')).toBe(searched.length === 1)
})
