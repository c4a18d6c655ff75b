import { Redis } from 'iovalkey'
import { expect, onTestFinished, test } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { startRedis } from '../kit/redis.ts'
import { eventually } from '../kit/store-contract.ts'
import { secrets, storedResponsesContract } from '../kit/stored-responses-contract.ts'

storedResponsesContract(async () => (await startRedis()).url)

test('a Redis that is out of memory is down, though it answers', async () => {
  const { url } = await startRedis()
  const { openai, send } = await startGateway({ config: { store: url, secrets } })
  const redis = new Redis(url)
  onTestFinished(() => redis.disconnect())
  await redis.config('SET', 'maxmemory', '1')
  expect((await send('/v1/status')).json.store).toMatchObject({ connected: false, error: expect.stringMatching(/OOM/) })
  expect((await openai.responses.create({ model: 'm', input: 'Hi' })).store).toBe(false)
  await redis.config('SET', 'maxmemory', '0')
  await eventually(async () => expect((await send('/health/readiness')).json.db).toBe('connected'))
})
