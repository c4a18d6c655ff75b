// Private documents with `embeddings`: the gain from a real encoder on a sample, and speed on 100,000 passages.
// `--no-gain` or `--no-speed` leaves that half out.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createModels } from '../src/models/providers/models.ts'
import { cutPassages } from '../src/retrieval/collections/cut-passages.ts'
import { indexPaths } from '../src/retrieval/collections/index-paths.ts'
import { openCollections } from '../src/retrieval/collections/open-collections.ts'
import { openIndex } from '../src/retrieval/collections/schema.ts'
import { createEncoder } from '../src/retrieval/collections/vectors/encoder.ts'
import { createHttpClient } from '../src/runtime/http-client.ts'
import { startEncoder } from '../test/real/encoder.ts'
import { poolOf, writeFiller, writePool } from './documents/corpus.ts'
import { RECALL_COLUMNS, recallRows } from './documents/recall.ts'
import { quantileOf, timed } from './documents/timed.ts'
import { openPack } from './passages/pack.ts'
import { printTable } from './report.ts'

const SAMPLE_PASSAGES = Number(process.env.SAMPLE_PASSAGES ?? 600)
/** Longer documents would leave room for few queries. */
const MAX_DOCUMENT_PASSAGES = 15
const PASSAGES = 100_000
const TIMED_QUERIES = 300

const pack = await openPack()
const dataDir = mkdtempSync(join(tmpdir(), 'doornote-bench-'))
process.on('exit', () => rmSync(dataDir, { recursive: true }))
const http = createHttpClient({})

async function ask(collection: string, cases, embeddingModel = undefined) {
  const indexed = { [collection]: { embeddings: 'encoder' } }
  const collections = openCollections({ dataDir, remote: {}, indexed, embeddingModel, http })
  await collections.embed(collection)
  const onNotice = (notice) => console.error(notice)
  const answers = []
  for (const { query } of cases) {
    const search = async () =>
      (await collections.search(query, { collections: [collection], count: 10, onNotice })).map(
        ({ title, snippet }) => ({
          file: title.split(' > ')[0],
          text: snippet,
        }),
      )
    answers.push(await timed(search))
    await new Promise(setImmediate)
  }
  await collections.close()
  return answers
}

/** The documents that answer each language's first cases, up to half the sample each, and every case that they answer. */
function sample() {
  const texts = new Set()
  const goldOf = (one) => one.documents[one.goldDocument]
  const passages = { en: 0, ko: 0 }
  for (const one of pack.cases) {
    const { text } = goldOf(one)
    if (texts.has(text) || passages[one.lang] >= SAMPLE_PASSAGES / 2) continue
    const { length } = cutPassages(text)
    if (length > MAX_DOCUMENT_PASSAGES) continue
    texts.add(text)
    passages[one.lang] += length
  }
  const cases = pack.cases.filter((one) => texts.has(goldOf(one).text))
  return { cases, pool: poolOf(cases.map((one) => ({ ...one, documents: [goldOf(one)] }))) }
}

async function gain() {
  const { cases, pool } = sample()
  writePool(join(dataDir, 'pool'), [...pool.values()])
  const { passages } = await indexPaths([join(dataDir, 'pool')], { dataDir, collection: 'sample' })
  console.log(`Recall over ${pool.size} documents, ${passages} passages, ${cases.length} queries, in percent\n`)
  const { settings, stop } = await startEncoder()
  const models = createModels({ models: { encoder: settings }, unavailable: {}, env: {}, http })
  const embed = async (texts, signal) => (await models.route('encoder').embed(texts, signal)).vectors
  const merged = await ask('sample', cases, () => ({ model: settings.model, embed })).finally(stop)
  const rows = (name, answers) => recallRows({ ...pack, cases }, pool, name, answers)
  printTable(RECALL_COLUMNS, [...rows('Words', await ask('sample', cases)), ...rows('Words and vectors', merged)])
}

/** Random vectors, the same for the same text. */
const synthetic = (dimensions: number) => () => ({
  model: `random-${dimensions}`,
  embed: async (texts) =>
    texts.map((text) => {
      let seed = Buffer.from(text).reduce((sum, byte) => (sum * 31 + byte) % 2147483646, 7) + 1
      return new Float32Array(dimensions).map(() => {
        seed = (seed * 48271) % 2147483647
        return seed / 2147483647 - 0.5
      })
    }),
})

/** Written in SQL, which takes seconds where embedding each passage would take a minute. */
async function writeRandomVectors(dimensions: number) {
  const { model, centre } = await createEncoder(synthetic(dimensions)()).identify(new AbortController().signal)
  const db = await openIndex(dataDir, 'large')
  db.exec(`DELETE FROM encoder; DELETE FROM vectors; INSERT INTO vectors (passage, signs, bytes)
    SELECT id, randomblob(${dimensions / 8}), randomblob(${dimensions}) FROM passages`)
  db.prepare('INSERT INTO encoder VALUES (?, ?)').run(model, JSON.stringify(centre))
  db.close()
}

async function speed() {
  writeFiller(join(dataDir, 'filler'), [...poolOf(pack.cases).values()], PASSAGES)
  const { passages } = await indexPaths([join(dataDir, 'filler')], { dataDir, collection: 'large' })
  const cases = pack.cases.filter((_, at) => at % Math.ceil(pack.cases.length / TIMED_QUERIES) === 0)
  console.log(`Search among ${passages} passages, ${cases.length} queries, in ms by the clock (and by CPU time)\n`)
  for (const dimensions of [0, 384, 1024]) {
    if (dimensions) await writeRandomVectors(dimensions)
    const answers = await ask('large', cases, dimensions ? synthetic(dimensions) : undefined)
    const at = (share) => `${quantileOf(answers, 'ms', share)} (${quantileOf(answers, 'cpuMs', share)})`
    console.log(`${dimensions ? `With ${dimensions} dimensions` : 'Words'}: p50 ${at(0.5)}, p95 ${at(0.95)}`)
  }
}

for (const [name, run] of Object.entries({ gain, speed })) if (!process.argv.includes(`--no-${name}`)) await run()
await http.close()
