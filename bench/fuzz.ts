// Reads changed copies of small files: `tsx bench/fuzz.ts [--seed=1] [--seconds=180] [--only=doc,xls]`.
// It fails on a hang, a blow-up or an error that is no DoornoteError, and saves each such file in .cache/fuzz.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { DoornoteError } from '../src/core/error.ts'
import { createReaderPool } from '../src/retrieval/readers/reader-pool.ts'
import { CACHE } from '../test/kit/install.ts'
import { seededRandom } from '../test/soak/random.ts'
import { TARGETS } from './fuzz/targets.ts'
import { printTable } from './report.ts'

const CAPS = { memoryMb: 512, seconds: 5 }
const FOLDER = join(CACHE, 'fuzz')

const text = { type: 'string' } as const
const { values } = parseArgs({ options: { seed: text, seconds: text, only: text }, strict: false })
const { seed = '1', seconds = '180', only = Object.keys(TARGETS).join() } = values
const rows = `${only}`.split(',').map((name) => ({ name, read: 0, refused: 0, findings: 0 }))
const readers = createReaderPool({ ...CAPS, inline: { text: 0, markup: 0 } })

async function tryCase(name: string, number: number) {
  const [kind, mutant] = TARGETS[name]
  const bytes = mutant(seededRandom(seed, name, number))
  // Every other file is read as a download, and the rest as for an index.
  const options = number % 2 === 0 ? { url: 'https://example.com/file' } : {}
  try {
    await readers.read({ kind, bytes, ...options }, undefined)
    return 'read'
  } catch (error) {
    if (error instanceof DoornoteError && !error.message.includes('needs over')) return 'refused'
    const file = join(FOLDER, `${name}-${seed}-${number}`)
    mkdirSync(FOLDER, { recursive: true })
    writeFileSync(file, bytes)
    console.error(`${file} (${bytes.length} bytes): ${error}`)
    process.exitCode = 1
    return 'findings'
  }
}

const end = performance.now() + Number(seconds) * 1000
try {
  for (let number = 0; performance.now() < end; number++) {
    for (const row of rows) row[await tryCase(row.name, number)]++
  }
} finally {
  await readers.close()
}
printTable([`Seed ${seed}`, 'Read', 'Refused with a cause', 'Findings'], rows.map(Object.values))
