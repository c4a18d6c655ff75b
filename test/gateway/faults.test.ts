import { once } from 'node:events'
import { request } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { describe, expect, test, vi } from 'vitest'
import { STALL_CHECK_MS } from '../../src/entry/server/stalled-client.ts'
import { SHUTDOWN_GRACE_MS } from '../../src/entry/server/start-server.ts'
import { MAX_STREAM_BYTES } from '../../src/models/formats/read-reply.ts'
import { serveCli } from '../kit/cli.ts'
import { clientsOf, KEY, startGateway } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, calls, deferred } from '../kit/scripts.ts'
import { shortenTimeout } from '../kit/shorten-timeout.ts'
import { site } from '../kit/web.ts'
import { createClient } from '../soak/client.ts'
import { CONVERSATIONS } from '../soak/conversations.ts'
import { bufferReply } from '../soak/inject-faults.ts'
import { UPSTREAMS } from '../soak/mock-services.ts'
import { READERS } from '../soak/read-reply.ts'

const INBOUND_FORMATS = Object.keys(CONVERSATIONS)
const MB = 2 ** 20
const EVENT_STREAM = { 'content-type': 'text/event-stream' }

const bodyOf = (inbound, stream) => CONVERSATIONS[inbound].first({ model: 'm', text: 'Tides?', stream })

async function ask({ url }, inbound, stream) {
  return READERS[inbound](await createClient(url).send(CONVERSATIONS[inbound].path, KEY, bodyOf(inbound, stream)))
}

/** Sends a request, and gives its reply unread. */
async function open({ url }, path, body) {
  const accept = 'application/json, text/event-stream'
  const headers = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json', accept }
  const outgoing = request(url + path, { method: 'POST', headers })
  const [reply] = await once(outgoing.end(JSON.stringify(body)), 'response')
  return reply.on('error', () => {})
}

/** Writes `piece` as fast as it is taken, for as long as `goesOn()`. */
async function pour(response, piece, goesOn) {
  const closed = once(response, 'close')
  while (goesOn() && !response.destroyed)
    if (!response.write(piece)) await Promise.race([once(response, 'drain'), closed])
}

describe.each(INBOUND_FORMATS)('a stream that passes through as %s', (inbound) => {
  const start = () => startGateway({ upstream: UPSTREAMS[inbound], model: answers(['One ', 'two ', 'three.']) })

  test.each([
    ['is cut inside a delta', (before, delta) => [...before, delta.replace(/}[^}]*$/, '')]],
    ['has a delta that is not JSON', (before, delta, after) => [...before, delta.replace('two ', '"'), ...after]],
  ])('and %s ends in an error, with nothing broken before it', async (_, damage) => {
    const gateway = await start()
    gateway.model.tamper = (_, response) =>
      bufferReply(response, ({ head, frames }) => {
        const texts = frames.map(String)
        const at = texts.findIndex((frame) => frame.includes('two '))
        head().end(damage(texts.slice(0, at), texts[at], texts.slice(at + 1)).join(''))
      })
    expect(await ask(gateway, inbound, true)).toEqual({ error: expect.stringContaining('is not JSON') })
  })

  test('and goes on after an error does not end as an answer', async () => {
    const gateway = await start()
    const error = 'event: error\ndata: {"type":"error","error":{"type":"api_error","message":"Lost."}}\n\n'
    gateway.model.tamper = (_, response) =>
      bufferReply(response, ({ head, frames }) => head().end(frames.toSpliced(3, 0, error).join('')))
    expect(await ask(gateway, inbound, true)).toEqual({ error: 'Lost.' })
  })

  test('though none was asked for is closed, and not read to its end', async () => {
    const gateway = await start()
    gateway.model.tamper = (_, response) =>
      bufferReply(response, () => response.writeHead(200, EVENT_STREAM).write(':\n'))
    expect((await ask(gateway, inbound, false)).error).toContain('none was asked for')
    await vi.waitUntil(() => gateway.model.abandoned === 1, 10_000)
  })
})

test.each(Object.keys(UPSTREAMS))('token counts from %s that are none count as nothing', async (format) => {
  const gateway = await startGateway({
    upstream: UPSTREAMS[format],
    model: answers('Six.', { usage: [1e308, 'many'] }),
  })
  const inbound = format === 'messages' ? 'responses' : 'messages'
  for (const _ of [1, 2]) expect((await ask(gateway, inbound, true)).text).toBe('Six.')
  expect((await gateway.send('/metrics')).text).not.toMatch(/^doornote_tokens_total.*(Inf|Nan|e\+)/im)
})

test.each(['messages', 'responses', 'converse'])(
  'a call from %s whose name is none is a broken reply',
  async (format) => {
    const gateway = await startGateway({ upstream: UPSTREAMS[format], model: calls([null]) })
    expect((await ask(gateway, 'chat', false)).error).toContain('no name')
  },
)

// It would take minutes if the time grew with the square of the length.
test('a namespace of a million underscores is served', async () => {
  const { send } = await startGateway({ model: answers('Six.') })
  const tools = [{ type: 'namespace', name: `${'_'.repeat(1e6)}x`, tools: [{ type: 'function', name: 'clock' }] }]
  expect((await send('/v1/responses', { ...bodyOf('responses'), tools })).status).toBe(200)
})

test('a stream that never ends is ended at its limit', { timeout: 120_000 }, async () => {
  const raw = (response) => pour(response.writeHead(200, EVENT_STREAM), `:${' '.repeat(60_000)}\n`, () => true)
  const gateway = await startGateway({ model: () => ({ raw }) })
  expect((await ask(gateway, 'messages', true)).error).toContain(`longer than ${MAX_STREAM_BYTES} bytes`)
})

describe('a client that does not read', () => {
  const WORDS = 'tide '.repeat(4000)
  /** The sockets' own buffers hold a few megabytes each. */
  const OFFERED = 64 * MB

  /** A gateway whose model repeats one delta for as long as it is read, up to `OFFERED` or `flow.stop`. */
  async function startPouring(format) {
    const gateway = await startGateway({ upstream: UPSTREAMS[format], model: answers(['Start. ', WORDS, 'End.']) })
    const flow = { pieces: 0, stop: false }
    gateway.model.tamper = (_, response) =>
      bufferReply(response, async ({ head, frames }) => {
        const at = frames.findIndex((frame) => frame.includes(WORDS))
        head().write(Buffer.concat(frames.slice(0, at)))
        await pour(response, frames[at], () => !flow.stop && ++flow.pieces * WORDS.length < OFFERED)
        response.end(Buffer.concat(frames.slice(at + 1)))
      })
    return { ...gateway, flow }
  }

  test.each([
    ...INBOUND_FORMATS.map((inbound) => [inbound, inbound]),
    ...Object.keys(UPSTREAMS).map((format, at) => [INBOUND_FORMATS[(at + 1) % 3], format]),
  ])('in %s holds back a model in %s, and then gets it all', { timeout: 120_000 }, async (inbound, format) => {
    const { flow, ...gateway } = await startPouring(format)
    const reply = await open(gateway, CONVERSATIONS[inbound].path, bodyOf(inbound, true))
    // The gateway and the model share this process, so either would have moved during these round trips.
    for (let still = 0, last; still < 20; last = flow.pieces) {
      await gateway.send('/health')
      still = flow.pieces === last ? still + 1 : 0
    }
    expect(flow.pieces * WORDS.length).toBeLessThan(OFFERED / 2)

    flow.stop = true
    const deltas = (await textOf(reply)).split('\n\n').filter((frame) => frame.includes('delta'))
    expect(deltas.filter((frame) => frame.includes(WORDS))).toHaveLength(flow.pieces)
    expect(deltas.join()).toContain('End.')
  })

  test('is cut off in the end, which frees its model', async () => {
    const gateway = await startPouring('chat')
    shortenTimeout(STALL_CHECK_MS)
    await open(gateway, CONVERSATIONS.chat.path, bodyOf('chat', true))
    await vi.waitUntil(() => gateway.model.abandoned === 1, 25_000)
  })

  test.each(['an answer', 'a page', 'a page over MCP'])('%s that came whole is cut off too', async (what) => {
    const web = await site({
      '/long': (response) => response.writeHead(200, { 'content-type': 'text/plain' }).end('"a" '.repeat(2.4 * MB)),
    })
    const gateway = await startGateway({ site: web, model: answers('tide '.repeat(4 * MB)) })
    shortenTimeout(STALL_CHECK_MS)
    if (what === 'a page') await open(gateway, '/v1/fetch', { url: `${web.url}/long`, max_content_length: 1e8 })
    else if (what === 'a page over MCP') {
      const params = { name: 'fetch_url', arguments: { url: `${web.url}/long`, max_content_length: 1e8 } }
      await open(gateway, '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params })
    } else await open(gateway, CONVERSATIONS.chat.path, bodyOf('chat', false))
    await vi.waitUntil(() => gateway.logs.length > 0, 25_000)
    expect(gateway.logs[0].status).toBe(499)
  })
})

/** A model that stops in the middle of each answer, until `release()`. */
function holding() {
  const held = deferred()
  return { release: held.open, script: answers(['One ', 'two.'], { pause: (at) => at === 1 && held.opened }) }
}

test('overload is refused in each format while the open requests wait, and ends with them', async () => {
  const { script, release } = holding()
  const gateway = await startGateway({ model: script, config: { server: { max_concurrent_requests: 3 } } })
  const answering = Promise.all(INBOUND_FORMATS.map((inbound) => ask(gateway, inbound, true)))
  await vi.waitUntil(() => gateway.model.seen.length === 3, 10_000)
  for (const inbound of INBOUND_FORMATS) {
    const { status, headers, json } = await gateway.send(CONVERSATIONS[inbound].path, bodyOf(inbound, true))
    expect([status, headers.get('retry-after')]).toEqual([503, '1'])
    expect(json.error).toMatchObject(inbound === 'messages' ? { type: 'overloaded_error' } : { code: 'overloaded' })
  }
  expect((await gateway.send('/health')).status).toBe(200)
  release()
  expect((await answering).map(({ text }) => text)).toEqual(Array(3).fill('One two.'))
  expect((await ask(gateway, 'chat', false)).text).toBe('One two.')
})

test('after SIGTERM the command takes no new request, lets its streams finish, and exits', async () => {
  const { script, release } = holding()
  const model = await UPSTREAMS.chat(script)
  const config = join(scratch({ 'c.json': JSON.stringify({ models: { m: model.settings } }) }), 'c.json')
  const gateway = await serveCli(['--config', config])
  const answering = Promise.all(INBOUND_FORMATS.map((inbound) => ask(gateway, inbound, true)))
  await vi.waitUntil(() => model.seen.length === 3, 20_000)
  gateway.child.kill('SIGTERM')
  await vi.waitUntil(
    () =>
      clientsOf(gateway.url)
        .send('/health')
        .then(({ status }) => status === 503, Boolean),
    20_000,
  )
  release()
  expect((await answering).map(({ text }) => text)).toEqual(Array(3).fill('One two.'))
  const { code, stdout } = await gateway.ended
  expect([code, stdout.match(/"status":200[^\n]*"model":"m"/g).length]).toEqual([0, 3])
})

test('a connection that has sent nothing does not hold up a shutdown', async () => {
  const { url, server, send } = await startGateway()
  const silent = connect(new URL(url).port, '127.0.0.1').resume()
  await once(silent, 'connect')
  await send('/health')
  await Promise.all([server.close(), once(silent, 'close')])
  expect(silent.bytesRead).toBe(0)
})

test('a stream that outlasts the time for shutting down is cut', async () => {
  const gateway = await startGateway({ model: holding().script })
  const reply = await open(gateway, CONVERSATIONS.chat.path, bodyOf('chat', true))
  shortenTimeout(SHUTDOWN_GRACE_MS)
  await Promise.all([gateway.server.close(), expect(textOf(reply)).rejects.toThrow('aborted')])
})
