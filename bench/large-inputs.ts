// Large inputs over HTTP, each at two sizes that are ten times apart. Linear work grows by 10 or less.
import { cpuPerRequest, type Job, jsonFloor, post } from './gateway/load.ts'
import { bodyOf, type Conversation, FRONTS } from './gateway/requests.ts'
import { configFor, startDoornote, startUpstreams } from './gateway/servers.ts'
import { printTable, rounded } from './report.ts'

const upstreams = await startUpstreams()
const start = () => startDoornote({ ...configFor(upstreams.url, 0), secrets: ['a-made-up-secret-for-seals'] })

/** A Messages conversation in which every turn searched, with the seals that the gateway gave it. */
async function sealedTurns(count: number): Promise<Job> {
  const { path, write } = FRONTS.Messages
  const asked = write({ model: 'm', searches: true })
  const gateway = await start()
  const history: object[] = []
  for (let n = 0; n < count; n++) {
    const body = bodyOf(asked)(n)
    const reply = await post(gateway, path, body)
    history.push(...JSON.parse(body).messages, { role: 'assistant', content: (await reply.json()).content })
  }
  gateway.stop()
  return { path, body: bodyOf({ ...asked, messages: [...history, ...asked.messages] }), expects: 'Finished' }
}

const inEachFormat = (name: string, size: number, grow: (size: number) => Partial<Conversation>) =>
  Object.entries(FRONTS).map(([front, { path, write }]) => ({
    name: `${name}, ${front}`,
    size,
    job: (size: number) => ({
      path,
      body: bodyOf(write({ model: 'm', stream: true, searches: true, ...grow(size) })),
      expects: 'Finished',
    }),
  }))

const fetching = (kind: string, fields: object) => (size: number) => ({
  path: '/v1/fetch',
  body: bodyOf({ url: `${upstreams.url}/${kind}/${size}/@@`, ...fields }),
  expects: 'minutes late',
})

const CASES: { name: string; size: number; job(size: number): Job | Promise<Job> }[] = [
  ...inEachFormat('History of 1 and 10 MB', 200, (steps) => ({ steps, tools: 1 })),
  ...inEachFormat('200 and 2,000 tools', 200, (tools) => ({ tools })),
  ...inEachFormat('Image of 1 and 10 MB', 1e6, (imageBytes) => ({ imageBytes })),
  ...inEachFormat('Answer of 200 and 2,000 cited sentences', 200, (claims) => ({ model: `m${claims}` })),
  { name: '50 and 500 turns of seals, Messages', size: 50, job: sealedTurns },
  { name: 'PDF of 30 and 300 pages', size: 30, job: fetching('pdf', {}) },
  { name: 'Page of 0.4 and 4 MB', size: 3300, job: fetching('article', {}) },
  { name: 'Page of 0.4 and 4 MB, with a query', size: 3300, job: fetching('article', { query: 'late ferry' }) },
]

const rows: (string | number)[][] = []
const only = process.argv.find((word) => word.startsWith('--only='))?.slice('--only='.length) ?? ''
for (const { name, size, job } of CASES.filter(({ name }) => name.includes(only))) {
  const [small, large] = [await job(size), await job(10 * size)]
  const gateway = await start()
  const [cpu, moreCpu] = [await cpuPerRequest(gateway, small, 1, 0.5), await cpuPerRequest(gateway, large, 1, 0.5)]
  const floor = large.body(0).length > 10_000 ? rounded(jsonFloor(large.body(0)).bytes) : ''
  rows.push([name, rounded(cpu), rounded(moreCpu), rounded(moreCpu / cpu), floor, Math.round(gateway.megabytes().peak)])
  gateway.stop()
}
printTable(['Input', 'CPU ms', 'Ten times', 'Growth', 'Parse and serialise the larger', 'Peak MB'], rows)
