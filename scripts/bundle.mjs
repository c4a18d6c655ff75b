// Bundles our own code into dist/, so that Node loads a few files at start-up. Packages are loaded from node_modules.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { build } from 'esbuild'

/** An atomic write, so that a program that starts during a build never reads half a file. */
function put(path, contents, mode = 0o644) {
  const draft = `${path}.${process.pid}`
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(draft, contents, { mode })
  renameSync(draft, path)
}

export async function bundle(entryPoints) {
  const { outputFiles } = await build({
    entryPoints,
    outbase: 'src',
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    // Names and short lines stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'warning',
    write: false,
  })
  // Chunks are named by their content, so with them in place first, both the old and the new entry points work.
  const isEntry = ({ path }) => !/chunks$/.test(dirname(path))
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    put(file.path, file.contents, isEntry(file) ? 0o755 : 0o644)
  }
}
