// Runs the benchmarks one after another: all of them, or those named, as in `npm run bench -- gateway --no-peers`.
import { spawnSync } from 'node:child_process'
import { availableParallelism, cpus, loadavg } from 'node:os'
import { join } from 'node:path'

const ALL = [
  'gateway',
  'formats',
  'turns',
  'wait',
  'large-inputs',
  'overload',
  'index-memory',
  'interfaces',
  'start-up',
  'extraction',
  'fetching',
  'browser',
  'files',
  'passages',
  'relevance',
  'token-estimate',
  'citations',
  'citations-across',
  'masking',
  'guard',
  'documents',
  'documents-vectors',
  'panel',
  'fuzz',
  'soak',
]

const flags = process.argv.slice(2).filter((word) => word.startsWith('-'))
const named = process.argv.slice(2).filter((word) => !flags.includes(word))
const unknown = named.find((name) => !ALL.includes(name))
if (unknown) throw new Error(`There is no benchmark "${unknown}". They are: ${ALL.join(', ')}.`)

console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}\n`)
for (const name of named.length > 0 ? named : ALL) {
  console.log(`## ${name} (load average ${loadavg()[0]?.toFixed(1)})\n`)
  const script = join(import.meta.dirname, `${name}.ts`)
  const { status } = spawnSync(process.execPath, [...process.execArgv, script, ...flags], { stdio: 'inherit' })
  if (status !== 0) process.exitCode = 1
}
