// The gateway's peak memory while many large requests arrive at once and a slow model keeps them open.
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { KEY, startDoornote } from './gateway/servers.ts'
import { median, printTable } from './report.ts'

const MB = 2 ** 20
const MAX_PEAK_MB = 1500
const MODEL_MS = 2000
const WAVES = 3

const choices = [{ index: 0, message: { role: 'assistant', content: 'Yes.' }, finish_reason: 'stop' }]
const model = createServer((incoming, reply) => {
  const answer = () => reply.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ choices }))
  incoming.resume().on('end', () => setTimeout(answer, MODEL_MS))
})
await once(model.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening')
const base_url = `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`

const text = (megabytes: number, start = '') => start.padEnd(megabytes * MB, 'tide ')
const messages = (content: unknown) => ({ model: 'm', max_tokens: 100, messages: [{ role: 'user', content }] })
const parts = (count: number) => Array(count).fill({ type: 'text', text: 'a' })
const [CHAT, MESSAGES, RESPONSES] = ['/v1/chat/completions', '/v1/messages', '/v1/responses']

const LOADS: [name: string, count: number, path: string, body: () => object][] = [
  ['20 of 60 MB, Chat', 20, CHAT, () => messages(text(60))],
  ['20 of 60 MB, Responses', 20, RESPONSES, () => ({ model: 'm', input: text(60) })],
  ['20 of 60 MB with Korean, Responses', 20, RESPONSES, () => ({ model: 'm', input: text(60, '한') })],
  ['40 of 10 MB, Messages', 40, MESSAGES, () => messages(text(10))],
  ['40 of 10 MB, Responses', 40, RESPONSES, () => ({ model: 'm', input: text(10) })],
  ['40 of 300,000 parts, Messages', 40, MESSAGES, () => messages(parts(300_000))],
  ['1,000 of 0.9 MB, Responses', 1000, RESPONSES, () => ({ model: 'm', input: text(0.9) })],
]

async function post(url: string, body: Buffer) {
  const startedAt = performance.now()
  const headers = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' }
  const [reply] = await once(request(url, { method: 'POST', headers }).end(body), 'response')
  const ms = performance.now() - startedAt
  await once(reply.resume(), 'end')
  return { status: reply.statusCode, ms }
}

const rows: (string | number)[][] = []
const only = process.argv.find((word) => word.startsWith('--only='))?.slice('--only='.length) ?? ''
for (const [name, count, path, bodyOf] of LOADS.filter(([name]) => name.includes(only))) {
  const gateway = await startDoornote({ models: { m: { model: 'vllm/m', base_url, context_window: 1e9 } } })
  const body = Buffer.from(JSON.stringify(bodyOf()))
  const replies: { status: number; ms: number }[] = []
  for (let wave = 0; wave < WAVES; wave++) {
    const sending = Array.from({ length: count }, () => post(gateway.url + path, body))
    replies.push(...(await Promise.all(sending.map((reply) => reply.catch(() => ({ status: 0, ms: 0 }))))))
  }
  const [served = [], refused = []] = [200, 503].map((status) => replies.filter((reply) => reply.status === status))
  const failed = replies.length - served.length - refused.length
  const peak = Math.round(gateway.megabytes().peak)
  rows.push([name, served.length, refused.length, failed, Math.round(median(refused.map(({ ms }) => ms))), peak])
  if (peak > MAX_PEAK_MB || failed > 0) process.exitCode = 1
  gateway.stop()
}
printTable([`${WAVES} waves of`, 'Served', '503', 'Failed', 'Median ms to a 503', 'Peak MB'], rows)
process.exit()
