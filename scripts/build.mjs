// Builds dist/. `node scripts/build.mjs STEP...` runs only the named steps, and leaves the rest of dist/ in place.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'

process.chdir(join(import.meta.dirname, '..'))

const bundle = (entryPoints) =>
  build({
    entryPoints,
    outbase: 'src',
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'warning',
  })

const sources = (pattern) =>
  readdirSync('src', { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => join('src', file))

const entries = ['index', 'cli/main', 'adapters/openai', 'adapters/anthropic', 'adapters/ai-sdk']

const steps = {
  workers: () => bundle(sources(/\.worker\.ts$/)),
  // Without these, Korean, Chinese and Japanese PDFs read as empty. The folder holds their licence too.
  cmaps: () => cpSync('node_modules/pdfjs-dist/cmaps', 'dist/cmaps', { recursive: true }),
  code: () => bundle(entries.map((name) => `src/${name}.ts`).filter(existsSync)),
  types: () => execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' }),
}

const named = process.argv.slice(2)
if (named.length === 0) rmSync('dist', { recursive: true, force: true })
for (const name of named.length > 0 ? named : Object.keys(steps)) await steps[name]()
