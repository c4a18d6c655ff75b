// Private documents: recall on the pooled documents of the evidence pack, and speed on 100,000 passages.
// `--no-peers` leaves MiniSearch out.
import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { collectionFile } from '../src/retrieval/collections/collection-file.ts'
import { fileNameOf, poolOf, writeFiller, writePool } from './documents/corpus.ts'
import type { Job } from './documents/measure.ts'
import { RECALL_COLUMNS, recallRows } from './documents/recall.ts'
import { quantileOf } from './documents/timed.ts'
import { type Case, openPack } from './passages/pack.ts'
import { printTable } from './report.ts'

const PASSAGES = 100_000
/** MiniSearch is asked every nth query of the large collection, to keep the run short. */
const PEER_STRIDE = 20

const withPeer = !process.argv.includes('--no-peers')
const pack = await openPack()
const { cases } = pack
const pool = poolOf(cases)
const dataDir = mkdtempSync(join(tmpdir(), 'doornote-bench-'))
process.on('exit', () => rmSync(dataDir, { recursive: true }))
const [pooled, filler] = [join(dataDir, 'pool'), join(dataDir, 'filler')]

function measure(task: Job['task'], collection: string, folders: string[], asked: Case[] = []) {
  const input = JSON.stringify({ task, dataDir, collection, folders, queries: asked.map(({ query }) => query) })
  const script = join(import.meta.dirname, 'documents/measure.ts')
  return JSON.parse(
    execFileSync(process.execPath, ['--import', 'tsx', script], { input, maxBuffer: 2 ** 28 }).toString(),
  )
}

function speedRow(name: string, built, searched) {
  const rate = (clock: string) => Math.round(built.index.value / (built.index[clock] / 1000))
  const quantile = (clock: string, share: number) => quantileOf(searched.answers, clock, share)
  return [
    name,
    built.index.value,
    `${rate('ms')} (${rate('cpuMs')})`,
    ...[0.5, 0.95].map((share) => `${quantile('ms', share)} (${quantile('cpuMs', share)})`),
    `${Math.round(built.megabytes)} / ${Math.round(searched.megabytes)}`,
  ]
}

writePool(pooled, [...pool.values()])
const small = measure('index', 'small', [pooled])
const smallSearch = measure('search', 'small', [], cases)
const across = measure('search', 'small', [], pack.across)
const smallPeer = withPeer && measure('minisearch', '', [pooled], cases)

writeFiller(filler, [...pool.values()], PASSAGES - small.index.value)
const large = measure('index', 'large', [pooled, filler])
const largeSearch = measure('search', 'large', [], cases)
const largePeer =
  withPeer &&
  measure(
    'minisearch',
    '',
    [pooled, filler],
    cases.filter((_, at) => at % PEER_STRIDE === 0),
  )
appendFileSync(join(filler, fileNameOf(0)), '\nOne more line.\n')
const again = measure('index', 'large', [pooled, filler])

console.log(`Recall over ${pool.size} pooled documents, ${cases.length} queries, in percent\n`)
printTable(RECALL_COLUMNS, [
  ...recallRows(pack, pool, 'Doornote', smallSearch.answers),
  ...recallRows({ ...pack, cases: pack.across }, pool, 'Doornote, nq-pages asked in Korean', across.answers),
  ...(smallPeer ? recallRows(pack, pool, 'MiniSearch', smallPeer.answers) : []),
  ...recallRows(pack, pool, `Doornote, among ${large.index.value} passages`, largeSearch.answers),
])
console.log('Speed by the clock (and by CPU time). Memory is the peak of the whole process, tsx included.\n')
printTable(
  ['', 'passages', 'indexed a second', 'p50 ms', 'p95 ms', 'MB to index / search'],
  [
    speedRow('Doornote', small, smallSearch),
    speedRow('Doornote', large, largeSearch),
    ...[smallPeer, largePeer].filter(Boolean).map((peer) => speedRow('MiniSearch', peer, peer)),
  ],
)
const megabytes = Math.round(statSync(collectionFile(dataDir, 'large')).size / 2 ** 20)
console.log(
  `The large index takes ${megabytes} MB on disk, and ${Math.round(again.index.ms)} ms to take in one changed file.`,
)
