import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageFile } from '../../src/runtime/package-files.ts'
import { sharedData } from '../shared.ts'
import { SCRATCH, startServer } from './processes.ts'

export const KEY = 'sk-made-up-key-of-the-benchmark'
export const CLI = packageFile('dist/cli/main.js')
const STAND_IN = sharedData('gateway/stand-in.mjs')

/** A config as a file. JSON is YAML too. */
export function configFile(config: object): string {
  const file = join(mkdtempSync(join(SCRATCH, 'config-')), 'config.yaml')
  writeFileSync(file, JSON.stringify(config))
  return file
}

export const startStandIn = () => startServer((port) => [process.execPath, STAND_IN, `${port}`])

/** The stand-in for what the shared one lacks: other formats, real pages, and large requests. */
export const startUpstreams = () =>
  startServer((port) => [
    process.execPath,
    '--import',
    import.meta.resolve('tsx'),
    join(import.meta.dirname, 'upstreams.ts'),
    `${port}`,
  ])

export const startPipe = (upstream: string) =>
  startServer((port) => [process.execPath, join(import.meta.dirname, 'pipe.mjs'), `${port}`, upstream])

/** Every model and the engine at one stand-in, whose pages may be read. */
export const configFor = (standIn: string, pagesToRead: number) => ({
  models: { '*': { model: 'openai/*', base_url: `${standIn}/v1`, api_key: 'made-up' } },
  engines: [{ type: 'searxng', base_url: standIn }],
  search: { read_pages: pagesToRead },
  fetch: { allow_hosts: [new URL(standIn).host] },
})

/** With its defaults: a key, the log, masking, citations, and the cache in its SQLite file. */
export async function startDoornote(config: object, env: Record<string, string> = {}, cli = CLI) {
  const whole = { keys: { bench: { key: KEY } }, data_dir: 'data', ...config }
  const file = configFile(whole)
  const flags = process.env.BENCH_NODE_FLAGS?.split(' ') ?? []
  const command = (port: number) => [process.execPath, ...flags, cli, 'serve', '--config', file, '--port', `${port}`]
  const server = await startServer(command, env)
  function reload(changes: object) {
    writeFileSync(file, JSON.stringify({ ...whole, ...changes }))
    server.signal('SIGHUP')
  }
  return { ...server, reload }
}
