// The same jobs through each way in, one at a time and uncached: the median milliseconds that a caller waits.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { createDoornote } from 'doornote'
import { HEADERS, post } from './gateway/load.ts'
import { SCRATCH } from './gateway/processes.ts'
import { CLI, configFile, configFor, startDoornote, startUpstreams } from './gateway/servers.ts'
import { median, printTable, rounded } from './report.ts'

const SECONDS = 3

const upstreams = await startUpstreams()
const config = configFor(upstreams.url, 3)
const file = configFile(config)
const env = { DOORNOTE_DATA_DIR: SCRATCH }
const gateway = await startDoornote(config)
const library = await createDoornote({ config: file, env })

const overHttp = async (path: string, body: object) => (await post(gateway, path, JSON.stringify(body))).text()

const command = async (...args: string[]) =>
  (await promisify(execFile)(process.execPath, [CLI, ...args, '--config', file], { env, maxBuffer: 2 ** 26 })).stdout

async function overMcp(transport: Parameters<Client['connect']>[0]) {
  const client = new Client({ name: 'bench', version: '1' })
  await client.connect(transport)
  return {
    search: (query: string) => client.callTool({ name: 'web_search', arguments: { query } }),
    fetch: (url: string, query?: string) => client.callTool({ name: 'fetch_url', arguments: { url, query } }),
  }
}

interface Way {
  search(query: string): Promise<unknown>
  fetch(url: string, query?: string): Promise<unknown>
  ask?(question: string): Promise<unknown>
}

const WAYS: Record<string, Way> = {
  Library: {
    search: (query) => library.search(query),
    fetch: (url, query) => library.fetch(url, { query }),
    ask: (question) => library.ask(question, { model: 'm' }),
  },
  HTTP: {
    search: (query) => overHttp('/v1/search', { query }),
    fetch: (url, query) => overHttp('/v1/fetch', { url, query }),
    ask: (content) => overHttp('/v1/chat/completions', { model: 'm:online', messages: [{ role: 'user', content }] }),
  },
  'MCP, stdio': await overMcp(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--config', file], env }),
  ),
  'MCP, HTTP': await overMcp(
    new StreamableHTTPClientTransport(new URL(`${gateway.url}/mcp`), { requestInit: { headers: HEADERS } }),
  ),
  'CLI, with its start': {
    search: (query) => command('search', query),
    fetch: (url, query) => command('fetch', url, ...(query ? ['--query', query] : [])),
    ask: (question) => command('ask', question, '--model', 'm'),
  },
}

const page = (path: string, query?: string) => (way: Way, n: number) =>
  way.fetch(`${upstreams.url}/${path}/${n}`, query)

const JOBS: [name: string, expects: string, run: (way: Way, n: number) => Promise<unknown> | undefined][] = [
  ['Search', 'minutes late', (way, n) => way.search(`tides ${n}`)],
  ['Page of 12 KB', 'minutes late', page('article/100')],
  ['Page of 4 MB, with a query', 'minutes late', page('article/33000', 'late ferry')],
  ['PDF of 300 pages', 'minutes late', page('pdf/300')],
  ['Cited answer from three pages', 'Finished', (way, n) => way.ask?.(`tides ${n}`)],
]

let serial = 0
const rows: (string | number)[][] = []
for (const [name, expects, run] of JOBS) {
  const row: (string | number)[] = [name]
  for (const way of Object.values(WAYS)) {
    const times: number[] = []
    for (const endAt = performance.now() + SECONDS * 1000; performance.now() < endAt || times.length < 3; ) {
      const startedAt = performance.now()
      const result = await run(way, serial++)
      if (result === undefined) break
      times.push(performance.now() - startedAt)
      if (!JSON.stringify(result).includes(expects)) throw new Error(`${name} failed: ${JSON.stringify(result)}`)
    }
    row.push(times.length > 0 ? rounded(median(times)) : '')
  }
  rows.push(row)
}
printTable(['Median ms', ...Object.keys(WAYS)], rows)
process.exit(0)
