// How well each kind of file is read, and at what cost, beside the best peers.
// Flags: --no-peers, --no-scans, --each (a row for every file), --only=PATTERN (matched against the files' ids).
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { loadPeers, ours, type Reader } from './files/readers.ts'
import { printTable, rounded } from './report.ts'
import { sharedData } from './shared.ts'

interface Row {
  id: string
  kind: string
  file: string
  pages?: number
}
type Scores = Partial<Record<'score' | 'text' | 'table' | 'heading', number | null>>

const { values: flags } = parseArgs({ strict: false })
const folder = sharedData('files')
const { score } = await import(pathToFileURL(join(folder, 'score-files.mjs')).href)
const isScan = (kind: string) => kind.startsWith('scan')
const rows = readFileSync(join(folder, 'dev/truth.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line): Row => JSON.parse(line))
  .filter(({ id, kind }) => new RegExp(String(flags.only ?? '')).test(id) && !(flags['no-scans'] && isScan(kind)))

/** A file that throws counts as empty. */
async function readAll(reader: Reader, files: Row[]) {
  const outputs = new Map<string, string>()
  const before = process.cpuUsage()
  for (const { id, file } of files)
    outputs.set(id, await reader.read(readFileSync(join(folder, 'dev', file)), file).catch(() => ''))
  const { user, system } = process.cpuUsage(before)
  return { outputs, milliseconds: (user + system) / 1000 }
}

const cellsOf = (scores: Scores) =>
  [scores.score, scores.text, scores.table, scores.heading].map((value) => value?.toFixed(3) ?? '')

const readers = { Doornote: ours, ...(flags['no-peers'] ? {} : await loadPeers()) }
const table: (string | number)[][] = []
for (const kind of new Set(rows.map((row) => row.kind))) {
  const files = rows.filter((row) => row.kind === kind)
  const units = files.reduce((sum, { pages = 1 }) => sum + pages, 0)
  for (const [name, reader] of Object.entries(readers)) {
    if (!reader.kinds.test(kind)) continue
    // The first pass warms the reader up. OCR is too slow for that to matter.
    if (!isScan(kind)) await readAll(reader, files)
    const { outputs, milliseconds } = await readAll(reader, files)
    const scored = score(files, outputs)
    table.push([kind, name, ...cellsOf(scored.kinds[kind]), rounded(milliseconds / units)])
    if (flags.each) for (const file of scored.files) table.push(['', file.id, ...cellsOf(file), ''])
  }
}
printTable(['Kind', 'Reader', 'Score', 'Text', 'Tables', 'Headings', 'CPU ms a page or file'], table)
