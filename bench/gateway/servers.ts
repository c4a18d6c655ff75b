import { existsSync, mkdtempSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { packageFile } from '../../src/platform/package-files.ts'
import { SCRATCH, startServer } from './processes.ts'

export const KEY = 'sk-made-up-key-of-the-benchmark'
export const SHARED = resolve(import.meta.dirname, '../../../shared/benchmarks')

export function needShared(): void {
  if (existsSync(SHARED) && process.platform === 'linux') return
  console.log('Skipped: it needs Linux, and the stand-in of ../shared.')
  process.exit(0)
}

/** A config as a file. JSON is YAML too. */
export function configFile(config: object): string {
  const file = join(mkdtempSync(join(SCRATCH, 'config-')), 'config.yaml')
  writeFileSync(file, JSON.stringify(config))
  return file
}

export const startStandIn = () =>
  startServer((port) => [process.execPath, join(SHARED, 'gateway/stand-in.mjs'), `${port}`])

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

/** With its defaults: a key, the log, masking, citations, and the cache in its SQLite file. */
export function startDoornote(config: object, env: Record<string, string> = {}) {
  const file = configFile({ keys: { bench: { key: KEY } }, data_dir: 'data', ...config })
  const flags = process.env.BENCH_NODE_FLAGS?.split(' ') ?? []
  return startServer(
    (port) => [
      process.execPath,
      ...flags,
      packageFile('dist/cli/main.js'),
      'serve',
      '--config',
      file,
      '--port',
      `${port}`,
    ],
    env,
  )
}
