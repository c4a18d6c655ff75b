import { startGateway } from './gateway.ts'
import { article, site } from './web.ts'

export const ANSWER = 'High tide at the harbour is at 06:42 today.'
const FILLER = Array.from(
  { length: 60 },
  (_, index) => `Boat ${index} was painted by its crew in the year ${1900 + index}, and then sold.`,
)

/** The first page loads the reader's code. On a busy machine that takes longer than a search waits for its pages. */
let loading

/** A gateway whose engine finds two pages: `page`, whose answer is not in the snippet, and `gone`, which is a 404. */
export async function startHarbour(options = {}) {
  const link = 'The <a href="https://charts.test/bay">charts of the bay</a> show every depth that a pilot needs.'
  const web = await site({ '/tides': article('Harbour', ...FILLER, ANSWER, link) })
  loading ??= startGateway({ site: web }).then(({ send }) => send('/v1/fetch', { url: `${web.url}/tides` }))
  await loading
  web.requests.length = 0
  const [page, gone] = [`${web.url}/tides`, `${web.url}/gone`]
  const results = [
    { url: page, title: 'Harbour', content: 'News of the boats.' },
    { url: gone, title: '만조', content: '만조 시각표입니다.' },
  ]
  return { ...(await startGateway({ site: web, results, ...options })), web, page, gone }
}
