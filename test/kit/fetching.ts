import { expect, onTestFinished } from 'vitest'
import { createFetcher } from '../../src/retrieval/pages/create-fetcher.ts'
import { createCache } from '../../src/runtime/store/cache.ts'
import { createMemoryStore } from '../../src/runtime/store/memory-store.ts'
import { serve } from './serve.ts'

export const article = (text) =>
  `<!doctype html><title>A page</title><article><h1>A page</h1><p>${text} This sentence is here so that the paragraph reads like one of a real article.</p><p>A second paragraph follows, and it too is long enough to be what a reader came for.</p></article>`

export const sends =
  (body, type = 'text/html', headers = {}) =>
  (response) =>
    response.writeHead(200, { ...(type && { 'content-type': type }), ...headers }).end(body)

export const answers =
  (status, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end()

export const redirects = (location, status = 302) => answers(status, { location })

export const hangs = () => {}

/**
 * A loopback site. A route is HTML or `(response, request) => …`, under its path, or under its whole URL where the
 * server stands in for a proxy. `asked()` lists what was requested.
 */
export async function site(routes) {
  const server = await serve((request, response) => {
    const route = routes[request.url] ?? answers(404)
    return (typeof route === 'string' ? sends(route) : route)(response, request)
  })
  return Object.assign(server, { asked: () => server.requests.map(({ url }) => url) })
}

/** A caller that lists the fetches that it paid for. With `refusal`, it fails with what that gives. */
export function payingCaller({ domains = [], refusal = undefined } = {}) {
  const paid = []
  return {
    domains,
    paid,
    async charge(use, work) {
      if (refusal) throw await refusal()
      const result = await work()
      paid.push(use)
      return result
    },
  }
}

/** A fetcher whose resolver knows only `names` (name to addresses), so that no test asks real DNS. */
export function startFetcher({ names = {}, ...options } = {}) {
  const fetcher = createFetcher({
    allowHosts: ['127.0.0.1'],
    price: 0.01,
    timeoutSeconds: 25,
    env: {},
    cache: createCache(createMemoryStore()),
    ttlSeconds: 900,
    async lookup(name) {
      if (!names[name]) throw Object.assign(new Error('not found'), { code: 'ENOTFOUND' })
      return names[name].map((address) => ({ address, family: address.includes(':') ? 6 : 4 }))
    },
    ...options,
  })
  onTestFinished(() => fetcher.close())
  return (url, pageOptions = {}) => fetcher.fetch(url, { caller: payingCaller(), ...pageOptions })
}

/** What `rejects.toMatchObject` needs to match a refusal. */
export const refusal = (code, message) => ({ code, message: expect.stringMatching(message) })
