// A model, an engine, and a site of its own for each result, so that no robots.txt or connection is known beforehand.
import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { chatStream } from '../gateway/streams.ts'

export const ENGINE_MS = 300
export const ROBOTS_MS = 100
export const PAGE_MS = 200
const SNIPPET = 'A snippet of the engine.'

export interface Result {
  title: string
  text: string
  ms: number
  fault?: 'refuses' | 'hangs' | undefined
}

export interface Search {
  query: string
  results: Result[]
}

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
const htmlOf = ({ title, text }: Result) =>
  `<title>${escaped(title)}</title><article><p>${escaped(text).replace(/\n+/g, '</p><p>')}</p></article>`

export async function startSlowWeb() {
  const servers: Server[] = []
  const visits = new Map<string, Awaited<ReturnType<typeof add>>>()
  /** The results that each query will get, in the order of the model's calls. */
  const queued = new Map<string, object[][]>()
  const keyOf = (query: string) => query.replace(/[^\p{L}]+/gu, '')

  async function listen(handle: RequestListener, onConnection = () => {}) {
    const server = createServer(handle).on('connection', onConnection)
    servers.push(server)
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  }

  /** Opens a search's sites. A request whose `user` is the returned `id` makes the model search for its query. */
  async function add({ query, results }: Search) {
    const counts = { pages: 0, robots: 0, connections: 0, calledAt: 0, waitedMs: 0, pagesRead: 0, read: '' }
    const visit = Object.assign(counts, { id: `${servers.length}-${Math.random()}`, query, listed: [] as object[] })
    for (const result of results) {
      const site: RequestListener = async ({ url }, response) => {
        const isRobots = url === '/robots.txt'
        visit[isRobots ? 'robots' : 'pages']++
        await sleep(isRobots ? ROBOTS_MS : result.ms)
        if (isRobots) response.end('User-agent: *\nDisallow: /private\n')
        else if (result.fault === 'refuses') response.writeHead(403).end()
        else if (!result.fault) response.setHeader('content-type', 'text/html; charset=utf-8').end(htmlOf(result))
      }
      const origin = await listen(site, () => visit.connections++)
      visit.listed.push({ url: `${origin}/page`, title: result.title, content: `${SNIPPET} ${visit.listed.length}` })
    }
    visits.set(visit.id, visit)
    return visit
  }

  const url = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost')
    if (pathname === '/search') {
      const results = queued.get(keyOf(searchParams.get('q') ?? ''))?.shift()
      await sleep(ENGINE_MS)
      return response.setHeader('content-type', 'application/json').end(JSON.stringify({ results }))
    }
    if (request.method !== 'POST') return response.writeHead(404).end()
    const { messages, user } = await json(request)
    const visit = visits.get(user)
    const { role, content } = messages.at(-1)
    response.setHeader('content-type', 'text/event-stream')
    if (role === 'tool') {
      visit.waitedMs = performance.now() - visit.calledAt
      visit.read = content
      // A result whose page was read has lost its snippet.
      visit.pagesRead = content.match(/^\[\d+\] /gm)?.length - (content.split(SNIPPET).length - 1)
      return response.end(chatStream(['Finished.']).join(''))
    }
    const { query, listed } = visit
    queued.set(keyOf(query), [...(queued.get(keyOf(query)) ?? []), listed])
    const called = { name: 'web_search', arguments: JSON.stringify({ query }) }
    visit.calledAt = performance.now()
    response.end(chatStream([], [{ index: 0, id: 'call_1', type: 'function', function: called }]).join(''))
  })

  function close() {
    for (const server of servers) server.close().closeAllConnections()
  }
  return { url, add, close }
}
