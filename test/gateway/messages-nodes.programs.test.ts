import { join } from 'node:path'
import { expect, test } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { serveCli } from '../kit/cli.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { question, withReply } from '../kit/messages-client.ts'
import { startRedis } from '../kit/redis.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, calls, inOrder, researches, searches } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { searchEngine, TIDES } from '../kit/web.ts'

const secrets = ['a secret that every node of the test shares']

async function twoNodes({ results = TIDES, limits = {} }) {
  const [redis, model, engine] = await Promise.all([startRedis(), chatModel(researches(11)), searchEngine(results)])
  const config = {
    models: { m: model.settings },
    engines: [{ type: 'searxng', base_url: engine.url }],
    keys: { team: { key: KEY, ...limits } },
    search: { read_pages: 0 },
    store: redis.url,
    secrets,
  }
  const file = join(scratch({ 'config.yaml': JSON.stringify(config) }), 'config.yaml')
  const nodes = await Promise.all([0, 1].map(() => serveCli(['--config', file])))
  return { model, engine, nodes: nodes.map((node) => ({ ...node, ...clientsOf(node.url) })) }
}

test('a cap of 100 admits exactly 100 of 1,000 concurrent searches on two nodes', async () => {
  const { nodes, engine } = await twoNodes({ limits: { searches_per_day: 100 } })
  const searching = Array.from({ length: 1000 }, (_, n) => nodes[n % 2].send('/v1/search', { query: `tides ${n}` }))
  const counts = {}
  for (const { status } of await Promise.all(searching)) counts[status] = (counts[status] ?? 0) + 1
  expect(counts).toEqual({ 200: 100, 429: 900 })
  expect(engine.queries).toHaveLength(100)
})

test('a paused turn goes on at the other node after the first is killed', async () => {
  // An empty search has no seal, so it can only come back through the store.
  const { nodes, engine, model } = await twoNodes({ results: (query) => (query.endsWith('3') ? [] : TIDES) })
  const paused = await nodes[0].anthropic.messages.create(question)
  expect(paused.stop_reason).toBe('pause_turn')
  nodes[0].child.kill('SIGKILL')
  await nodes[0].ended

  const resumed = await nodes[1].anthropic.messages.create(withReply(question, paused))
  expect(resumed.stop_reason).toBe('end_turn')
  expect(engine.queries).toHaveLength(11)
  const [before, after] = model.seen.slice(9).map(({ body }) => body.messages)
  expect(after.slice(0, before.length)).toEqual(before)
})

test.each(Object.keys(SDK_CLIENTS))(
  'on %s, a store that is down fails neither an answer nor the next turn',
  async (inbound) => {
    const redis = await startRedis()
    const script = inOrder(
      searches('tides'),
      calls('clock', {}, { reasoning: 'Hm.' }),
      calls('clock'),
      answers('Noon.'),
    )
    const gateway = await startGateway({ model: script, results: [], config: { store: redis.url, secrets } })
    const { say, answer } = SDK_CLIENTS[inbound](gateway, false)
    const options = { search: true, tools: ['clock'] }
    const first = await say('When?', options)
    await redis.stop()
    const second = await answer(first.calls[0], '12:00', options)
    expect((await answer(second.calls[0], '12:00', options)).text).toBe('Noon.')
  },
)

test('with the store down, a response is kept on its node, and an earlier one is unavailable but not unknown', async () => {
  const redis = await startRedis()
  const { openai, model } = await startGateway({ config: { store: redis.url, secrets } })
  const ask = (more) =>
    openai.responses.create({ model: 'm', input: 'When?', tools: [{ type: 'web_search' }], ...more })
  const before = await ask()
  await redis.stop()
  await ask({ previous_response_id: (await ask()).id })
  expect(model.seen.at(-1).text).toContain('06:42 [1].')
  await ask({ input: [...before.output, { role: 'user', content: 'Sure?' }] })
  await expect(ask({ previous_response_id: before.id })).rejects.toMatchObject({ status: 503 })
  await expect(ask({ input: [{ id: before.output[0].id }] })).rejects.toMatchObject({ status: 503 })
})
