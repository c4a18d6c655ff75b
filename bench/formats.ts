// What translation costs: a stream from each upstream format to each served one, and a coding agent's request.
import { cpuPerRequest, cpuSideBySide, jsonFloor } from './gateway/load.ts'
import { asciiOf, bodyOf, FRONTS } from './gateway/requests.ts'
import { startDoornote, startPipe, startUpstreams } from './gateway/servers.ts'
import { printTable, rounded } from './report.ts'

const UPSTREAMS = {
  chat: { label: 'Chat Completions', model: 'openai/m', api_key: 'made-up' },
  messages: { label: 'Messages', model: 'anthropic/claude-sonnet-4-5', api_key: 'made-up' },
  responses: { label: 'Responses', model: 'openai/m', api: 'responses', api_key: 'made-up' },
  converse: {
    label: 'Converse, signed',
    model: 'bedrock/us.amazon.nova-2-lite-v1:0',
    aws: { access_key_id: 'MADEUP', secret_access_key: 'made-up' },
  },
}

const upstreams = await startUpstreams()
const models = Object.entries(UPSTREAMS).map(([name, { label, ...model }]) => [
  name,
  { ...model, base_url: `${upstreams.url}/stream/${name}/v1` },
])
const short = { model: 'compatible/m1', base_url: `${upstreams.url}/v1` }
const gateway = await startDoornote({ models: { ...Object.fromEntries(models), short } })
const pipe = await startPipe(upstreams.url)
const beside = (cpu: number, floor: number) => `${rounded(cpu)} (${rounded(cpu / floor)}x)`

const streams: (string | number)[][] = []
for (const [model, { label }] of Object.entries(UPSTREAMS)) {
  const translated = Object.values(FRONTS).map(({ path, write }) => ({
    server: gateway,
    job: { path, body: bodyOf(write({ model, stream: true })), expects: 'word199' },
  }))
  const piped = { server: pipe, job: { path: `/stream/${model}`, body: () => '{}', expects: 'word199' } }
  const [floor, ...cpus] = await cpuSideBySide([piped, ...translated], 32, 0.6)
  streams.push([label, rounded(floor), ...cpus.map((cpu) => beside(cpu, floor))])
}
printTable(['200-token stream from, CPU ms (target 3x)', 'Byte pipe', ...Object.keys(FRONTS)], streams)

const requests: (string | number)[][] = []
for (const [name, { path, write }] of Object.entries(FRONTS)) {
  const request = write({ model: 'short', stream: true, steps: 35, tools: 24 })
  for (const [text, body] of Object.entries({ ASCII: bodyOf(asciiOf(request)), 'with Korean': bodyOf(request) })) {
    const cpu = await cpuPerRequest(gateway, { path, body, expects: 'Finished' }, 8, 0.6)
    const floor = jsonFloor(body(0))
    const floors = [floor.bytes, floor.text].map((each) => `${rounded(cpu / each)}x`)
    requests.push([`${name}, ${text}`, Math.round(Buffer.byteLength(body(0)) / 1000), rounded(cpu), ...floors])
  }
}
printTable(
  ["A coding agent's request (target 3x)", 'KB', 'CPU ms', 'Over JSON, bytes to bytes', 'Over JSON, text to text'],
  requests,
)
