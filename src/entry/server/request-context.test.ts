import { once } from 'node:events'
import { createServer } from 'node:http'
import { Client } from 'undici'
import { expect, onTestFinished, test } from 'vitest'
import { RequestContext } from './request-context.ts'

/** One connection to a server that answers every path but `/hang`, and gives each request's signal to `onSignal`. */
async function connect(onSignal) {
  const server = createServer((request, response) => {
    const context = new RequestContext('id', response, { take() {}, release() {} })
    response.on('close', () => context.end())
    onSignal(context.signal)
    if (request.url === '/hang') response.write('.')
    else response.end()
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const client = new Client(`http://127.0.0.1:${server.address().port}`)
  onTestFinished(() => client.destroy().then(() => server.close()))
  return async (path) => (await client.request({ path, method: 'GET' })).body
}

test("a client that leaves a connection's later request aborts it", async () => {
  const signals = []
  const get = await connect((signal) => signals.push(signal))
  await (await get('/')).dump()
  const body = await get('/hang')
  expect(signals[1].aborted).toBe(false)
  body.on('error', () => {}).destroy()
  await once(signals[1], 'abort')
})

test('work that outlasts its request is not aborted with a later one', async () => {
  const signals = []
  const get = await connect((signal) => {
    signal.addEventListener('abort', () => {})
    signals.push(signal)
  })
  await (await get('/')).dump()
  ;(await get('/hang')).on('error', () => {}).destroy()
  await once(signals[1], 'abort')
  expect(signals[0].aborted).toBe(false)
})
