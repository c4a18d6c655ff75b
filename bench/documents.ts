// Private documents: recall on the pooled documents of the evidence pack, and speed on 100,000 passages.
import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { collectionFile } from '../src/retrieval/collections/collection-file.ts'
import { fileNameOf, poolOf, writeFiller, writePool } from './documents/corpus.ts'
import type { Job } from './documents/measure.ts'
import { type Case, openPack } from './passages/pack.ts'
import { percent, printTable } from './report.ts'

const PASSAGES = 100_000
/** MiniSearch is asked every nth query of the large collection, to keep the run short. */
const PEER_STRIDE = 20

const { cases, BUDGET, charge, scoreEvidence } = await openPack()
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

function recallRows(name: string, answers) {
  return (['en', 'ko'] as const).map((lang) => {
    const asked = cases.flatMap((one, at) => {
      const gold = `pool/${fileNameOf(pool.get(one.documents[one.goldDocument].text).id)}`
      return one.lang === lang ? [{ one, gold, hits: answers[at].value }] : []
    })
    const documentIn = (top: number) =>
      asked.filter(({ gold, hits }) => hits.slice(0, top).some(({ file }) => file === gold)).length / asked.length
    const answerIn = (budget: number) => {
      const predictions = asked.map(({ one, gold, hits }) => {
        let left = BUDGET[budget][lang]
        const fitting = hits.filter(({ text }) => {
          left -= charge(text, lang)
          return left >= 0
        })
        // Passages of other documents use up the budget, but the scorer knows only the case's own documents.
        return { id: one.id, passages: fitting.filter(({ file }) => file === gold).map(({ text }) => text) }
      })
      return scoreEvidence(
        asked.map(({ one }) => one),
        predictions,
        budget,
      ).all.recall
    }
    return [name, lang, ...[documentIn(1), documentIn(5), documentIn(10), answerIn(500), answerIn(1500)].map(percent)]
  })
}

function speedRow(name: string, built, searched) {
  const rate = (clock: string) => Math.round(built.index.value / (built.index[clock] / 1000))
  const quantile = (clock: string, share: number) =>
    searched.answers
      .map((answer) => answer[clock])
      .sort((a, b) => a - b)
      [Math.floor(share * searched.answers.length)].toFixed(1)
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
const smallPeer = measure('minisearch', '', [pooled], cases)

writeFiller(filler, [...pool.values()], PASSAGES - small.index.value)
const large = measure('index', 'large', [pooled, filler])
const largeSearch = measure('search', 'large', [], cases)
const largePeer = measure(
  'minisearch',
  '',
  [pooled, filler],
  cases.filter((_, at) => at % PEER_STRIDE === 0),
)
appendFileSync(join(filler, fileNameOf(0)), '\nOne more line.\n')
const again = measure('index', 'large', [pooled, filler])

console.log(`Recall over ${pool.size} pooled documents, ${cases.length} queries, in percent\n`)
printTable(
  ['', 'language', 'document first', 'in 5 passages', 'in 10 passages', 'answer in 500 tokens', 'in 1,500 tokens'],
  [
    ...recallRows('Doornote', smallSearch.answers),
    ...recallRows('MiniSearch', smallPeer.answers),
    ...recallRows(`Doornote, among ${large.index.value} passages`, largeSearch.answers),
  ],
)
console.log('Speed by the clock (and by CPU time). Memory is the peak of the whole process, tsx included.\n')
printTable(
  ['', 'passages', 'indexed a second', 'p50 ms', 'p95 ms', 'MB to index / search'],
  [
    speedRow('Doornote', small, smallSearch),
    speedRow('MiniSearch', smallPeer, smallPeer),
    speedRow('Doornote', large, largeSearch),
    speedRow('MiniSearch', largePeer, largePeer),
  ],
)
const megabytes = Math.round(statSync(collectionFile(dataDir, 'large')).size / 2 ** 20)
console.log(
  `The large index takes ${megabytes} MB on disk, and ${Math.round(again.index.ms)} ms to take in one changed file.`,
)
