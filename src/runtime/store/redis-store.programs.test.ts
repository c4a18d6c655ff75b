import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { inspect } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { startRedis } from '../../../test/kit/redis.ts'
import { eventually, storeContract } from '../../../test/kit/store-contract.ts'
import { sharedStoreContract } from '../../../test/kit/store-processes.ts'
import { REDIS_TIMEOUT_MS } from './redis-client.ts'
import { connectRedis, MAX_COMMANDS_IN_FLIGHT } from './redis-connection.ts'
import { openRedisStore } from './redis-store.ts'

const add = (store, amount) => store.counters.add([{ key: 'n', amount, ttlSeconds: 600 }])
const unavailable = { code: 'store_unavailable', status: 503 }

async function open(url, options) {
  const store = await openRedisStore(url, options)
  onTestFinished(store.close)
  return store
}

storeContract(async (options) => open((await startRedis()).url, options))
sharedStoreContract(async () => (await startRedis()).url)

test.each(['at the start', 'later'])(
  'a server that is down %s gives misses and 503s, until it is back',
  async (when) => {
    const redis = await startRedis()
    if (when === 'at the start') await redis.stop()
    const store = await open(redis.url)
    await redis.stop()
    await expect(add(store, 1)).rejects.toMatchObject(unavailable)
    await expect(store.turns.set('a', 'x', 600)).rejects.toMatchObject(unavailable)
    await expect(store.check()).rejects.toMatchObject(unavailable)
    await store.cache.set('a', 'x', 600)
    expect(await store.cache.getMany(['a'])).toEqual([undefined])

    await redis.restart()
    await eventually(store.check)
    await add(store, 10)
    expect(await store.counters.list('')).toEqual(new Map([['n', 10]]))
    expect([await store.turns.get('a'), await store.cache.get('a')]).toEqual([undefined, undefined])
  },
)

test('a change that timed out does not count when the server resumes', async () => {
  const redis = await startRedis()
  const store = await open(redis.url)
  await add(store, 10)
  redis.freeze()
  await expect(add(store, 1)).rejects.toMatchObject(unavailable)
  redis.thaw()
  await eventually(store.check)
  expect(await store.counters.list('')).toEqual(new Map([['n', 10]]))
})

test('a change that was made, but whose reply was lost, is undone', async () => {
  const redis = await startRedis()
  let loseReply = false
  const relay = createServer((client) => {
    const server = connect(redis.port, '127.0.0.1').on('error', () => {})
    client.on('error', () => {}).pipe(server)
    server.on('data', (reply) => {
      if (loseReply) client.destroy()
      else client.write(reply)
      loseReply = false
    })
  }).listen(0, '127.0.0.1')
  await once(relay, 'listening')
  onTestFinished(() => void relay.close())
  const store = await open(`redis://127.0.0.1:${relay.address().port}`)
  await add(store, 10)
  loseReply = true
  await expect(add(store, 1)).rejects.toMatchObject(unavailable)
  await eventually(store.check)
  expect(await store.counters.list('')).toEqual(new Map([['n', 10]]))
})

test('commands that wait for the server are bounded', async () => {
  const store = await open((await startRedis()).url)
  const waiting = Promise.allSettled(Array.from({ length: MAX_COMMANDS_IN_FLIGHT }, store.check))
  await expect(store.check()).rejects.toThrow('too many commands')
  await waiting
  await eventually(store.check)
})

test('a wrong login is refused at the start, without the password', async () => {
  const { url, port } = await startRedis({ password: 'right/p@ss' })
  await (await open(url)).check()
  for (const wrong of [`redis://:wrong-p4ss@127.0.0.1:${port}`, `redis://127.0.0.1:${port}`, `${url}/99`]) {
    const error = await open(wrong).catch((thrown) => thrown)
    expect(error.code).toBe('invalid_config')
    expect(inspect(error, { depth: 9 })).not.toMatch(/p4ss|right/)
  }
})

test('a node that is too busy to read a reply in time does not take Redis for down', async () => {
  const connection = await connectRedis((await startRedis()).url)
  onTestFinished(() => connection.close())
  const reply = connection.send((redis) => redis.ping())
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, REDIS_TIMEOUT_MS * 1.2)
  expect(await reply).toBe('PONG')
})
