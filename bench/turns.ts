// A whole turn on real pages, the wait for its first word, and the memory of many slow streams.
import { chatJob, cpuPerRequest, drive, post } from './gateway/load.ts'
import { realPages } from './gateway/material.ts'
import { bodyOf, FRONTS } from './gateway/requests.ts'
import { configFor, startDoornote, startStandIn, startUpstreams } from './gateway/servers.ts'
import { median, printTable, rounded } from './report.ts'

const SLOW_STREAMS = 2000

const upstreams = await startUpstreams()
const gateway = await startDoornote(configFor(upstreams.url, 3))

const pages = realPages(90)
const cpu = await cpuPerRequest(
  gateway,
  {
    path: '/v1/chat/completions',
    body: (n) => {
      const messages = [{ role: 'user', content: `${pages[n % pages.length]?.title} ${n}` }]
      return JSON.stringify({ model: 'm', stream: true, web_search_options: {}, messages })
    },
    expects: 'url_citation',
  },
  2,
  4,
)
const kilobytes = pages.reduce((sum, { html }) => sum + html.length, 0) / pages.length / 1000
printTable(
  ['A search that reads three real pages and cites', 'Mean page, KB', 'CPU ms (target 25)'],
  [['Chat Completions, streamed', Math.round(kilobytes), rounded(cpu)]],
)

async function firstWordDelay(path: string, body: string): Promise<number> {
  let delay: number | undefined
  for await (const piece of await post(gateway, path, body)) {
    const sentAt = /sent(\d{6,})/.exec(piece)?.[1]
    if (sentAt) delay ??= Number(process.hrtime.bigint() - BigInt(sentAt)) / 1e6
  }
  if (delay === undefined) throw new Error(`${path} gave no answer.`)
  return delay
}

const delays: (string | number)[][] = []
for (const [name, { path, write }] of Object.entries(FRONTS)) {
  const body = bodyOf(write({ model: 'timed', stream: true, searches: true }))
  const times: number[] = []
  while (times.length < 100) times.push(await firstWordDelay(path, body(times.length)))
  delays.push([name, rounded(median(times)), rounded(times.sort((a, b) => a - b)[98] ?? 0)])
}
printTable(['First word after a search, ms from the model to the client (target 10)', 'p50', 'p99'], delays)
gateway.stop()

const standIn = await startStandIn()
const memory: (string | number)[][] = []
for (const [name, fields] of Object.entries({ 'Passed through': {}, 'After a search': { web_search_options: {} } })) {
  const server = await startDoornote(configFor(standIn.url, 0))
  const job = chatJob({ model: 'm-n200-d100', stream: true, ...fields }, 'word199')
  const times = await drive(server, job, SLOW_STREAMS, 0)
  memory.push([name, times.length, rounded(median(times) / 1000), Math.round(server.megabytes().peak)])
  server.stop()
}
printTable(['Streams of 200 tokens in 20 s', 'At once', 'Median, s', 'Peak MB (target 400)'], memory)
