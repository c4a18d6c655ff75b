import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { indexPaths } from '../../src/retrieval/collections/index-paths.ts'
import { askInPlayground } from './browser.ts'
import { chatModel } from './chat-model.ts'
import { KEY, runGateway } from './gateway.ts'
import { scratch } from './scratch.ts'
import { serve } from './serve.ts'
import { article, searchEngine, site } from './web.ts'

const SCENES = {
  en: {
    question: 'When can I walk across to Gull Island tomorrow, and is there a ferry back?',
    query: 'Gull Island causeway safe crossing times ferry',
    results: [
      [
        'https://tides.example.org/gull-island/causeway',
        'Gull Island causeway: safe crossing times',
        'The causeway is safe to cross from 09:40 to 14:15 tomorrow. The walk takes about 45 minutes each way.',
      ],
      [
        'https://ferries.example.com/winter-timetable',
        'Winter ferry timetable',
        'The last ferry leaves Gull Island at 17:30 and reaches the harbour at 17:50. Tickets are sold on board.',
      ],
      [
        'https://weather.example.net/coast/tomorrow',
        'Coastal forecast for tomorrow',
        'A westerly wind will rise to force 6 after 16:00, and late sailings may be cancelled.',
      ],
    ],
    answer:
      'The causeway is safe to cross from **09:40 to 14:15** tomorrow [1].\n\nIf you stay longer, the last ferry leaves Gull Island at **17:30** [2]. The wind will rise to force 6 after 16:00, so late sailings may be cancelled [3].',
    unsure: "I cannot look up tomorrow's tides. Check the local tide table before you set out.",
  },
  ko: {
    question: '내일 갈매기섬에 몇 시에 걸어서 들어갈 수 있나요? 돌아오는 배도 있나요?',
    query: '갈매기섬 바닷길 통행 시간 여객선',
    results: [
      [
        'https://tides.example.org/갈매기섬/바닷길',
        '갈매기섬 바닷길 통행 시간 안내',
        '내일 바닷길은 09:40부터 14:15까지 건널 수 있습니다. 걸어서 편도 약 45분이 걸립니다.',
      ],
      [
        'https://ferries.example.com/winter-timetable',
        '겨울철 여객선 운항 시간표',
        '마지막 배는 갈매기섬에서 17:30에 출발합니다. 표는 배에서 살 수 있습니다.',
      ],
      [
        'https://weather.example.net/coast/tomorrow',
        '내일의 해상 예보',
        '16시 이후 서풍이 강해져 늦은 배는 결항할 수 있습니다. 물결은 1~2m, 기온은 3~7도입니다.',
      ],
    ],
    answer:
      '내일 바닷길은 **09:40부터 14:15까지** 건널 수 있습니다 [1].\n\n마지막 배는 갈매기섬에서 **17:30**에 출발합니다 [2]. 16시 이후 서풍이 강해져 늦은 배는 결항할 수 있습니다 [3].',
    unsure: '내일의 물때는 알 수 없습니다. 출발 전에 물때표를 확인하세요.',
  },
}

const TABLE =
  '<table><tr><th>Day</th><th>Opens</th><th>Closes</th></tr><tr><td>Sat</td><td>09:40</td><td>14:15</td></tr><tr><td>Sun</td><td>10:30</td><td>15:05</td></tr></table>'

/** A gateway with a month of use behind it, whose stand-ins take as long as real ones might. */
export async function startScene(language) {
  const scene = SCENES[language]
  const results = scene.results.map(([url, title, content]) => ({ url, title, content, publishedDate: '2026-12-30' }))
  const html = article(results[0].title, ...results.map(({ content }) => content))
  const web = await site({ '/causeway': html.replace('</article>', `${TABLE}</article>`) })
  const model = await chatModel(async ({ tools, body }) => {
    const hasRead = body.messages.at(-1).role === 'tool'
    await sleep(hasRead ? 640 : 310)
    if (tools.length === 0) return { text: scene.unsure, usage: [28, 19] }
    if (hasRead) return { text: scene.answer, usage: [642, 71] }
    return { calls: [{ name: 'web_search', arguments: { query: scene.query } }], usage: [296, 24] }
  })
  const engine = await searchEngine((query) => sleep(query.startsWith('earlier') ? 0 : 180, results))
  const broken = await serve((_, response) => response.writeHead(503).end())
  const dataDir = scratch()
  const folder = scratch({
    'handbook/leave.md': `# Leave\n\n${results[0].content}`,
    'handbook/scan.pdf': '%PDF-1.4 broken',
  })
  await indexPaths([join(folder, 'handbook')], { dataDir, collection: 'handbook' })
  let daysAgo = 0
  const gateway = await runGateway(
    {
      search: { read_pages: 0 },
      models: { 'demo-model': { ...model.settings, context_window: 32768 }, 'demo-small': model.settings },
      engines: [
        { type: 'searxng', base_url: engine.url, price: 0.005 },
        { type: 'searxng', name: 'spare', base_url: broken.url },
      ],
      keys: { operator: { key: KEY, admin: true, searches_per_day: 500 } },
      cache: { search_ttl: 300 },
      fetch: { allow_hosts: [web.host] },
    },
    { dataDir, now: () => new Date(Date.now() - daysAgo * 86_400_000) },
  )
  await gateway.send('/v1/search/spare', { query: 'earlier' })
  for (daysAgo = 25; daysAgo > 0; daysAgo--) {
    const searches = Array.from({ length: 1 + ((daysAgo * 5) % 7) }, (_, index) => `earlier ${daysAgo} ${index}`)
    await Promise.all(searches.map((query) => gateway.send('/v1/search', { query })))
  }
  return { ...scene, url: gateway.url, pageUrl: `${web.url}/causeway` }
}

/** Walks through every view, in any language, and calls `look(name)` at each. */
export async function tour(page, scene, look) {
  const click = (selector, index = 0) => page.locator(selector).nth(index).click()
  async function submit(name, text, shows) {
    await page.locator(`[name=${name}]`).fill(text)
    await page.keyboard.press('Enter')
    await page.locator(shows).waitFor()
  }

  await look('search-empty')
  await submit('query', `${scene.query} guest@example.com`, '.results')
  await submit('query', `${scene.query} guest@example.com`, '.facts .chip')
  await look('search')
  await click('#explore-fetch')
  await submit('url', scene.pageUrl, '.page')
  await look('fetch')
  await submit('url', 'ftp://example.com/file', '.problem')
  await look('fetch-refused')
  await click('#explore-search')

  await click('[href="#playground"]')
  await page.locator('.composer').waitFor()
  await look('playground-empty')
  await askInPlayground(page, scene.question)
  await click('.answer .citation', 1)
  await look('playground')
  await click('.quote figcaption button')
  await page.locator('mark').waitFor()
  await look('source')
  await page.keyboard.press('Escape')
  await click('.answer footer button', 1)
  await page.getByRole('tab', { name: 'Python' }).click()
  await look('code')
  await page.keyboard.press('Escape')
  await click('.toolbar [aria-expanded]')
  await look('drawer')
  await click('.drawer-head button')
  await click('.toolbar [aria-pressed]')
  await askInPlayground(page, scene.question)
  await click('.paired .timeline .fold summary')
  await look('compare')

  await click('[href="#documents"]')
  await page.locator('.documents table').waitFor()
  await look('documents')

  await click('[href="#status"]')
  await page.locator('.chart').first().waitFor()
  await look('status')
  await page.locator('.status .facts').scrollIntoViewIfNeeded()
  await look('status-end')
  await click('.key button')
  await submit('key', 'wrong', '[role=alert]')
  await look('key')
}
