import { serve } from './serve.ts'

/**
 * Public sites behind a loopback proxy. `pages` maps a whole `http:` URL to its HTML, or to a function that writes the
 * response. Give the gateway `env`, and mock `node:dns/promises` so that no name is looked up.
 */
export async function publicWeb(pages = {}) {
  const proxy = await serve(({ url }, response) => {
    const page = pages[url]
    if (typeof page === 'function') return page(response)
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(page ?? 'Not found')
  })
  return {
    env: { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' },
    asked: () => proxy.requests.map(({ url }) => url).filter((url) => !url.endsWith('/robots.txt')),
  }
}
