// The wait from a model's search call to its next request, on a web with real delays, and what reading ahead costs.
// `--searches=N` sets how many searches each row takes, `--every=MS` how often one starts, and
// `--cli=FILE` measures another build.
import { createHash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { post } from './gateway/load.ts'
import { startDoornote } from './gateway/servers.ts'
import { openPack } from './passages/pack.ts'
import { median, percent, printTable, rounded } from './report.ts'
import { ENGINE_MS, PAGE_MS, type Result, ROBOTS_MS, type Search, startSlowWeb } from './wait/slow-web.ts'

const flag = (name: string) => process.argv.find((word) => word.startsWith(`--${name}=`))?.split('=')[1]
const SEARCHES = Number(flag('searches') ?? 150)
const STARTS_EVERY_MS = Number(flag('every') ?? 200)
const FLOOR_MS = ENGINE_MS + ROBOTS_MS + PAGE_MS
const RESULTS = 10
/** Of a log-normal distribution: one page in twenty takes over 540 ms, and one in a hundred over 800. */
const TAIL_SIGMA = 0.6

/** The same number from 0 to 1 for the same words, so that each run meets the same web. */
const chance = (...words: unknown[]) => createHash('sha256').update(words.join()).digest().readUInt32BE() / 2 ** 32

function usualSite(n: number, rank: number): Pick<Result, 'ms' | 'fault'> {
  const normal = Math.sqrt(-2 * Math.log(chance('a', n, rank))) * Math.cos(2 * Math.PI * chance('b', n, rank))
  const luck = chance('fault', n, rank)
  return {
    ms: PAGE_MS * Math.exp(TAIL_SIGMA * normal),
    fault: luck < 0.1 ? 'refuses' : luck < 0.2 ? 'hangs' : undefined,
  }
}

const WEBS: Record<string, typeof usualSite> = {
  'A long tail, and a fifth refuse or hang': usualSite,
  'One of the top three hangs': (n, rank) => ({ ms: PAGE_MS, fault: rank === n % 3 ? 'hangs' : undefined }),
}

/** The rank of the one page that holds the answer: the first in 44% of searches, and one of the top three in 80%. */
function answerRank(n: number): number {
  const weights = [1, 2, 3, 4, 5].map((rank) => 1 / rank)
  let left = chance('answer', n) * weights.reduce((sum, weight) => sum + weight)
  return weights.findIndex((weight) => {
    left -= weight
    return left < 0
  })
}

const words = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '')
const cases = (await openPack()).cases.filter(({ documents }) => documents.length > 1)

function searchOf(n: number, siteOf: typeof usualSite): Search & { answers: string[] } {
  const { query, documents, goldDocument, gold } =
    cases[Math.floor(((n + 0.5) * cases.length) / SEARCHES) % cases.length]
  const others = documents.filter((_, index) => index !== goldDocument)
  const results = Array.from({ length: RESULTS }, (_, rank) => ({
    ...(rank === answerRank(n) ? documents[goldDocument] : others[rank % others.length]),
    ...siteOf(n, rank),
  }))
  const answers = gold.flatMap(({ spans }) => spans.map((span) => words(documents[goldDocument].text.slice(...span))))
  return { query, results, answers }
}

const waits: (string | number)[][] = []
const costs: (string | number)[][] = []
for (const [name, siteOf] of Object.entries(WEBS)) {
  const web = await startSlowWeb()
  const config = {
    models: { m: { model: 'openai/m', base_url: `${web.url}/v1`, api_key: 'made-up' } },
    engines: [{ type: 'searxng', base_url: web.url }],
    fetch: { allow_hosts: ['127.0.0.1'] },
    // Several cases share a question.
    cache: { search_ttl: 0 },
  }
  const gateway = await startDoornote(config, {}, flag('cli'))

  async function ask(n: number) {
    const search = searchOf(n, siteOf)
    const visit = await web.add(search)
    const messages = [{ role: 'user', content: search.query }]
    const body = { model: 'm', stream: true, web_search_options: {}, messages, user: visit.id }
    await (await post(gateway, '/v1/chat/completions', JSON.stringify(body))).text()
    if (!visit.read) throw new Error(`The model was given no results for "${search.query}".`)
    const good = search.results.slice(0, 6).filter(({ fault, ms }) => !fault && ms < 1800).length
    const isAnswered = search.answers.some((answer) => words(visit.read).includes(answer))
    return { visit, isAnswered, couldReadThree: good >= 3 }
  }
  async function askAll(from: number, count: number) {
    return Promise.all(Array.from({ length: count }, (_, n) => sleep(n * STARTS_EVERY_MS).then(() => ask(from + n))))
  }

  await askAll(SEARCHES, 20)
  const cpuBefore = gateway.cpuMs()
  const done = await askAll(0, SEARCHES)
  const cpu = (gateway.cpuMs() - cpuBefore) / SEARCHES
  gateway.stop()
  web.close()

  const mean = (measure: (each: (typeof done)[number]) => number | boolean) =>
    done.reduce((sum, each) => sum + Number(measure(each)), 0) / SEARCHES
  const times = done.map(({ visit }) => visit.waitedMs).sort((a, b) => a - b)
  const beside = (ms: number) => `${Math.round(ms)} (${(ms / FLOOR_MS).toFixed(2)}x)`
  waits.push([
    name,
    beside(median(times)),
    beside(times[Math.ceil(0.95 * SEARCHES) - 1]),
    percent(mean(({ visit }) => visit.pagesRead >= 3)),
    percent(mean(({ couldReadThree }) => couldReadThree)),
  ])
  costs.push([
    name,
    percent(mean(({ isAnswered }) => isAnswered)),
    ...(['pages', 'robots', 'connections'] as const).map((count) => mean(({ visit }) => visit[count]).toFixed(1)),
    rounded(cpu),
  ])
}
printTable(
  [`Wait, ms (floor ${FLOOR_MS})`, 'p50 (target 1.3x)', 'p95 (target 1.6x)', 'Three pages read, %', 'Possible, %'],
  waits,
)
printTable(['For each search', 'Answer recall, %', 'Page requests', 'robots.txt', 'Connections', 'CPU ms'], costs)
