// How often the private-text guard refuses an ordinary query on the subject of a private document, and what it costs.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { loadConfig } from '../src/config/load-config.ts'
import { assemble } from '../src/doornote.ts'
import { STOP_WORDS, withoutEnding } from '../src/evidence/stop-words.ts'
import { indexPaths } from '../src/retrieval/collections/index-paths.ts'
import { ClientHistory } from '../src/tools/guard/client-history.ts'
import { PrivateTextGuard } from '../src/tools/guard/private-text-guard.ts'
import { Toolbox } from '../src/tools/toolbox.ts'
import { poolOf, writePool } from './documents/corpus.ts'
import { type Case, openPack } from './passages/pack.ts'
import { percent, printTable, rounded } from './report.ts'

// The WiCE cases are claims that restate their source, not queries.
const cases = (await openPack()).cases.filter(({ set }) => set !== 'wice')
const folder = mkdtempSync(join(tmpdir(), 'doornote-guard-'))
const env = { DOORNOTE_DATA_DIR: join(folder, 'data'), DOORNOTE_KEYLESS: 'off' }
const pool = [...poolOf(cases.map((each) => ({ ...each, documents: [each.documents[each.goldDocument]] }))).values()]
writePool(join(folder, 'docs'), pool)
await indexPaths([join(folder, 'docs')], { dataDir: env.DOORNOTE_DATA_DIR, collection: 'pack' })
const core = await assemble(await loadConfig({ store: 'memory' }, env), { env })
const { services } = core

const said = (role, text) => ({ role, parts: [{ type: 'text', text }] })
const privately = (text, url = 'doc://pack/a') => ({ number: 0, url, title: '', passages: [{ text }], private: true })
const keywordsOf = (query: string) =>
  (query.match(/[\p{L}\p{N}][\p{L}\p{N}.-]*/gu) ?? [])
    .map(withoutEnding)
    .filter((word) => !STOP_WORDS.has(word.toLowerCase()))
    .join(' ')

/** The place that answers the question, with the text around it. */
function answerOf({ documents, goldDocument, gold }: Case): string {
  const [start, end] = gold[0].spans[0]
  return documents[goldDocument].text.slice(Math.max(0, start - 150), Math.min(end, start + 600) + 150)
}

function guardFor(messages, sources = [], fullText?: string) {
  const { context, registry } = new Toolbox(services, core.access.local, {
    messages,
    serverTools: {},
    tools: [],
    store: true,
  })
  for (const source of sources) registry.add(source, fullText)
  return context.guard
}

async function cpuOf(run: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage()
  await run()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}

const refuses = (guard, query: string) =>
  guard.checkQuery(query).then(
    () => false,
    (error) => (error.code === 'query_refused' ? true : Promise.reject(error)),
  )

// The key has been handed every answer of the pack.
const handing = await cpuOf(async () => {
  for (const each of cases) await guardFor([]).remember([privately(answerOf(each))])
})

const typed = ({ query }: Case) => said('user', query)
const followUp = (answer: string, last) => [said('user', 'Hello'), said('assistant', answer), last]
const goOn = said('user', 'Search the web too.')
const inClient = () => new PrivateTextGuard(new ClientHistory(), { services, caller: core.access.local })
const SETTINGS = {
  'The user asks, and the turn reads the answer in a document': (each) =>
    guardFor([typed(each)], [privately(answerOf(each))]),
  'The user asks, after an answer that quotes the document': (each) => guardFor(followUp(answerOf(each), typed(each))),
  "The model's own query, after an answer from another document": (_, other) =>
    guardFor(followUp(answerOf(other), goOn)),
  "The model's own query, after an answer that quotes the document": (each) => guardFor(followUp(answerOf(each), goOn)),
  'Over MCP, where what the user typed is unknown': inClient,
}

const rows = []
for (const [name, guardOf] of Object.entries(SETTINGS)) {
  const shares = []
  const milliseconds = await cpuOf(async () => {
    for (const lang of ['en', 'ko']) {
      const own = cases.filter((each) => each.lang === lang)
      const refused = [0, 0]
      for (const [at, each] of own.entries()) {
        const guard = guardOf(each, own[(at + 37) % own.length])
        for (const [form, query] of [each.query, keywordsOf(each.query)].entries()) {
          if (await refuses(guard, query)) refused[form]++
        }
      }
      shares.push(...refused.map((count) => `${percent(count / own.length)}%`))
    }
  })
  rows.push([name, ...shares, rounded(milliseconds / cases.length / 2)])
}
console.log(
  `${cases.length} questions, ${pool.length} documents. Remembering a passage: ${rounded(handing / cases.length)} ms of CPU.\n`,
)
printTable(
  ['Refused', 'English question', 'English keywords', 'Korean question', 'Korean keywords', 'CPU ms a query'],
  rows,
)

// A second key has been handed the answers of every other question, and is asked the rest.
const halfCaller = { ...core.access.local, name: 'half', mayReadCollection: () => false }
const overMcp = new PrivateTextGuard(new ClientHistory(), { services, caller: halfCaller })
const handed = cases.filter((_, at) => at % 2 === 0)
const textOf = (each: Case) => each.documents[each.goldDocument].text
const handedTexts = new Set(handed.map(textOf))
for (const each of handed) await overMcp.remember([privately(answerOf(each))])
const byChance = []
for (const lang of ['en', 'ko']) {
  const rest = cases.filter((each) => each.lang === lang && !handedTexts.has(textOf(each)))
  const counts = [0, 0, 0]
  for (const each of rest) {
    const request = { messages: followUp(answerOf(each), goOn), serverTools: {}, tools: [], store: true }
    const { guard } = new Toolbox(services, halfCaller, request).context
    const verdicts = [
      await refuses(overMcp, each.query),
      await refuses(overMcp, keywordsOf(each.query)),
      await guard.holdsPrivateText(),
    ]
    for (const [at, verdict] of verdicts.entries()) counts[at] += Number(verdict)
  }
  byChance.push([`${lang} (${rest.length})`, ...counts.map((count) => `${percent(count / rest.length)}%`)])
}
printTable(
  ['On a document that was not handed out', 'Question refused over MCP', 'Keywords', 'Its text counts as private'],
  byChance,
)

const prose = pool.map(({ text }) => text).join('\n\n')
const sizes = []
for (const megabytes of [0.9, 9]) {
  const page = prose.repeat(Math.ceil((megabytes * 1e6) / prose.length)).slice(0, megabytes * 1e6)
  const guard = guardFor([goOn], [privately(page.slice(0, 20_000))], page)
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const round = (from: number) => Promise.all(cases.slice(from, from + 16).map(({ query }) => refuses(guard, query)))
  const [first, second] = [await cpuOf(() => round(0)), await cpuOf(() => round(16))]
  delay.disable()
  sizes.push([`${megabytes} million characters`, rounded(first), rounded(second), rounded(delay.max / 1e6)])
}
printTable(['A private page of', 'First 16 queries, CPU ms', 'Next 16', 'Longest block of the event loop, ms'], sizes)

await core.close()
rmSync(folder, { recursive: true })
