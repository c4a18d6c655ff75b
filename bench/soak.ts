// The long soak: `tsx bench/soak.ts [--seed=1] [--requests=100000] [--store=redis|sqlite] [--browser]`.
// It fails on any finding.
import { parseArgs } from 'node:util'
import { endAll } from '../test/kit/at-end.ts'
import { soak } from '../test/soak/soak.ts'
import { printTable } from './report.ts'

const text = { type: 'string' } as const
const { values } = parseArgs({ options: { seed: text, requests: text, store: text }, strict: false })
const { seed = '1', requests = '100000' } = values
const stores = values.store ? [values.store] : ['redis', 'sqlite']

const runs = []
for (const store of stores) {
  try {
    runs.push(
      await soak({
        seed,
        store,
        browser: Boolean(values.browser),
        requests: Math.ceil(Number(requests) / stores.length),
      }),
    )
  } finally {
    await endAll()
  }
}

const megabytes = (bytes: number) => (bytes / 2 ** 20).toFixed(1)
const faultsOf = (role: string) => (run) =>
  Object.keys(run.counts).reduce((sum, name) => sum + (name.startsWith(`${role} `) ? run.counts[name] : 0), 0)
const MEASURES = {
  Requests: ({ counts }) => counts.requests,
  'Answers, errors, clients that left': ({ counts }) => [counts.answers, counts.errors, counts['clients that left']],
  'Faults of models, engines, sites, store': (run) =>
    ['model', 'engine', 'site', 'store'].map((it) => faultsOf(it)(run)),
  'Files, apps, Korean answers, document searches': ({ counts }) =>
    ['file answers', 'app answers', 'Korean answers with citations', 'documents answers'].map(
      (name) => counts[name] ?? 0,
    ),
  'Changes of files, reloads': ({ counts }) => [counts['changes of files'], counts.reloads],
  'Searches delivered, charged, sent, abandoned': ({ ledgers }) => Object.values(ledgers.searches),
  'Fetches delivered, charged, sent, abandoned': ({ ledgers }) => Object.values(ledgers.fetches),
  'MB held before, after': ({ before, after }) => [before.bytes, after.bytes].map(megabytes),
  'MB resident before, after': ({ before, after }) => [before.resident, after.resident].map(megabytes),
  'Sockets before, after': ({ before, after }) => [before.sockets, after.sockets],
  'Processes at the end': ({ after }) => after.processes,
  Findings: ({ findings, counts }) => Object.keys(findings).reduce((sum, kind) => sum + counts[kind], 0),
}
printTable(
  [`Seed ${seed}`, ...stores],
  Object.entries(MEASURES).map(([name, measure]) => [name, ...runs.map((run) => [measure(run)].flat().join(' / '))]),
)
for (const { findings, counts } of runs) {
  for (const [kind, examples] of Object.entries(findings)) {
    console.error(`\n${counts[kind]} x ${kind}:\n${examples.map((each) => `- ${JSON.stringify(each)}`).join('\n')}`)
    process.exitCode = 1
  }
}
