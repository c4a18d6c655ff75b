// The peak memory of `doornote index`, with the processes that it starts, on small files that take gigabytes to read.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { INDEX_READER_LIMITS } from '../src/retrieval/collections/index-file.ts'
import { pdfOf } from '../test/kit/pdf.ts'
import { megabytesOf, SCRATCH } from './gateway/processes.ts'
import { CLI } from './gateway/servers.ts'
import { printTable } from './report.ts'

const MB = 2 ** 20

function inflatingPdf(): Buffer {
  const stream = deflateSync(deflateSync(Buffer.alloc(1024 * MB, ' '), { level: 1 })).toString('latin1')
  const head = `<< /Filter [/FlateDecode /FlateDecode] /Length ${stream.length} >>`
  return pdfOf([{ stream: `${head}\nstream\n${stream}\nendstream` }])
}

const FILES: [name: string, content: () => Buffer][] = [
  ['inflates-to-1-gb.pdf', inflatingPdf],
  ['60-mb-of-headings.md', () => Buffer.alloc(60 * MB, '# a\n')],
  ['4-mb-of-tags.html', () => Buffer.alloc(4 * MB, '<p>a')],
]

const rows: (string | number)[][] = []
for (const [name, content] of FILES) {
  const file = join(SCRATCH, name)
  writeFileSync(file, content())
  const env = { DOORNOTE_DATA_DIR: join(SCRATCH, 'data') }
  const args = [CLI, 'index', file, '--collection', 'bench']
  const child = spawn(process.execPath, args, { env, detached: true, stdio: ['ignore', 'ignore', 'pipe'] })
  let [peak, said] = [0, '']
  child.stderr.on('data', (text) => {
    said += text
  })
  const sampling = setInterval(() => {
    peak = Math.max(peak, megabytesOf(child.pid).peak)
  }, 20)
  const [code, signal] = await once(child, 'close')
  clearInterval(sampling)
  rows.push([
    name,
    signal ?? /(needs over .*|too complex) to read/.exec(said)?.[0] ?? (code === 0 ? 'Indexed' : said),
    Math.round(peak),
  ])
  if (signal || peak > INDEX_READER_LIMITS.memoryMb) process.exitCode = 1
}
printTable(['File', 'Outcome', 'Peak MB'], rows)
