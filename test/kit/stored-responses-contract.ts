import { expect, test } from 'vitest'
import { clientsOf, KEY, runGateway, startGateway } from './gateway.ts'
import { asking, refusalOf } from './responses.ts'
import { responsesModel } from './responses-model.ts'
import { answers } from './scripts.ts'

export const secrets = ['a-made-up-secret-for-seals']

/** What stored responses do on every store. `storeOf()` gives the `store` setting of an empty one. */
export function storedResponsesContract(storeOf) {
  /** Two nodes on one store, or the same node twice where the store is in memory. */
  async function startNodes() {
    const store = await storeOf()
    const first = await startGateway({ model: answers('Yes.'), config: { store, secrets } })
    const config = { store, secrets, keys: { tests: { key: KEY } }, models: { m: first.model.settings } }
    return [first.openai, store === 'memory' ? first.openai : (await runGateway(config)).openai, first]
  }
  const ask = (openai, input, previous) =>
    openai.responses.create({ model: 'm', input, previous_response_id: previous?.id })

  test('a response can be continued after its parent and the siblings made with it are deleted', async () => {
    const [one, two, { model }] = await startNodes()
    for (let round = 0; round < 8; round++) {
      const parent = await ask(one, 'parent')
      const [kept, ...siblings] = await Promise.all([one, two, two, one].map((node) => ask(node, 'child', parent)))
      await Promise.all([parent, ...siblings].map(({ id }, at) => (at % 2 ? one : two).responses.delete(id)))
      await ask(two, 'next', kept)
      expect(model.seen.at(-1).text).toBe('parent\nYes.\nchild\nYes.\nnext')
    }
  })

  test('a response can be continued though its whole chain was deleted while it was written', async () => {
    const [one, two, { model }] = await startNodes()
    const first = await ask(one, 'first')
    const second = await ask(one, 'second', first)
    model.tamper = (_, response) => {
      model.tamper = undefined
      const end = response.end.bind(response)
      response.end = (...args) =>
        Promise.all([first, second].map(({ id }) => two.responses.delete(id))).then(() => end(...args))
    }
    await ask(two, 'fourth', await ask(one, 'third', second))
    expect(model.seen.at(-1).text).toBe('first\nYes.\nsecond\nYes.\nthird\nYes.\nfourth')
    expect((await refusalOf(one.responses.retrieve(first.id))).status).toBe(404)
  })

  test.each([
    ['converted', false, undefined],
    ['converted', true, undefined],
    ['passed through', false, responsesModel],
    ['passed through', true, responsesModel],
  ])('at its cap a key is told that a response is not stored (%s, stream: %s)', async (_, stream, upstream) => {
    const keys = { tests: { key: KEY, stored_mb: 1 }, other: { key: 'key-of-another-team' } }
    const gateway = await startGateway({
      upstream,
      model: answers('Yes.'),
      config: { store: await storeOf(), keys, secrets },
    })
    const send = (openai) => asking(stream)(openai, { model: 'm', input: 'tide '.repeat(40_000), store: true })
    const replies = []
    for (let turn = 0; turn < 7; turn++) replies.push(await send(gateway.openai))
    expect(replies[0].store).not.toBe(false)
    const notStored = { code: 'budget_exceeded', message: expect.stringContaining('stored_mb: 1') }
    expect(replies[6]).toMatchObject({ output_text: 'Yes.', store: false, doornote: { not_stored: notStored } })
    expect((await gateway.openai.responses.retrieve(replies[6].id)).store).toBe(false)
    expect(gateway.logs.filter(({ event }) => event)).toMatchObject([{ event: 'stored_mb_reached', key: 'tests' }])
    expect((await send(clientsOf(gateway.url, 'key-of-another-team').openai)).store).not.toBe(false)
    await gateway.openai.responses.delete(replies[0].id)
    expect((await send(gateway.openai)).store).not.toBe(false)
  })
}
