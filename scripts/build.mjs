// Builds dist/. `node scripts/build.mjs STEP...` runs only the named steps, and leaves the rest of dist/ in place.
import { execFileSync } from 'node:child_process'
import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { bundle } from './bundle.mjs'

process.chdir(join(import.meta.dirname, '..'))

const sources = (pattern) =>
  readdirSync('src', { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => join('src', file))

/** By their paths in dist/, which package.json names. */
const entries = {
  index: 'src/index.ts',
  'cli/main': 'src/entry/cli/main.ts',
  'adapters/openai': 'src/entry/adapters/openai.ts',
  'adapters/anthropic': 'src/entry/adapters/anthropic.ts',
  'adapters/ai-sdk': 'src/entry/adapters/ai-sdk.ts',
}

const steps = {
  workers: () => bundle(sources(/\.worker\.ts$/)),
  code: () => bundle(entries),
  panel: async () => (await import('vite')).build({ root: 'web', build: { license: { fileName: 'licenses.md' } } }),
  types: () => execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' }),
}

/** Done last, and not first, so that a program that runs from dist/ meanwhile finds its files. */
function dropOlderThan(time) {
  for (const name of readdirSync('dist', { recursive: true })) {
    const stats = statSync(join('dist', name), { throwIfNoEntry: false })
    if (stats?.isFile() && stats.ctimeMs < time) rmSync(join('dist', name), { force: true })
  }
}

/** Some file systems keep times to two seconds. */
const startedAt = Date.now() - 2000
const named = process.argv.slice(2)
const unknown = named.find((name) => !Object.hasOwn(steps, name))
if (unknown) throw new Error(`There is no step "${unknown}". The steps are: ${Object.keys(steps).join(', ')}.`)
for (const name of named.length > 0 ? named : Object.keys(steps)) await steps[name]()
if (named.length === 0) dropOlderThan(startedAt)
