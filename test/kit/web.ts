import { sendJson, serve } from './serve.ts'

export const TIDES = [
  { url: 'https://tides.test/harbour', title: 'Harbour tides', content: 'High tide at the harbour is at 06:42 today.' },
  { url: 'https://weather.test/seoul', title: '서울 날씨', content: '오늘 서울은 맑고 최고 기온은 영상 3도입니다.' },
]

/**
 * A stand-in SearXNG. `results` is a list, or a function of the query and the response that gives one; where it gives
 * nothing, it has written the reply itself. `queries` holds what was asked. Its `suspended` engines are listed as
 * unresponsive in every reply, as the real one lists them, and `answers` are its direct answers.
 */
export async function searchEngine(results = TIDES) {
  const queries = []
  const state = { queries, suspended: [], answers: [] }
  const server = await serve(async ({ query }, response) => {
    queries.push(query.q)
    const found = typeof results === 'function' ? await results(query.q, response) : results
    const unresponsive_engines = server.suspended.map((name) => [name, 'Suspended: CAPTCHA'])
    if (Array.isArray(found))
      sendJson(response, { query: query.q, results: found, answers: server.answers, unresponsive_engines })
  })
  return Object.assign(server, state)
}

export const article = (title, ...paragraphs) =>
  `<!doctype html><html><head><title>${title}</title></head><body><article><h1>${title}</h1>${paragraphs.map((text) => `<p>${text}</p>`).join('')}</article></body></html>`

/** A site of `pages`: a path to its HTML, or to a function that writes the response. `host` goes in `allow_hosts`. */
export async function site(pages = {}) {
  const server = await serve(({ path }, response) => {
    const page = pages[path]
    if (typeof page === 'function') return page(response)
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(page ?? 'Not found')
  })
  return Object.assign(server, { pages, host: `127.0.0.1:${server.port}` })
}
