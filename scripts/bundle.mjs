// Bundles entry points into dist/. Node takes most of a second to find and load the thousand files of our libraries,
// so those that start-up needs are devDependencies, and are bundled. `dependencies` are loaded from node_modules.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { build } from 'esbuild'
import { withSteadySpreads } from './steady-spreads.mjs'

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

/** Installed only because the published types refer to it. */
const FOR_TYPES = ['zod']
/** Fastify asks for these only for route schemas and `inject`, which the server does not use. */
const NEVER_LOADED = ['@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler', 'light-my-request']
/** Bundled CommonJS still calls `require` for Node's own modules. */
const REQUIRE =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);"

const slimUndici = {
  name: 'slim-undici',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^undici$/ }, () => ({ path: join(import.meta.dirname, 'slim-undici.mjs') })),
}

/** Whole or not at all, so that a program that starts during a build never reads half a file. */
function put(path, contents, mode = 0o644) {
  const draft = `${path}.${process.pid}`
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(draft, contents, { mode })
  renameSync(draft, path)
}

function keepLicence(folder) {
  const { name, version, license } = manifestOf(folder)
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8'))
  put(
    `dist/licenses/${name.replace('/', '+')}@${version}.txt`,
    [`${name} ${version} (${license})`, ...texts].join('\n\n'),
  )
}

export async function bundle(entryPoints) {
  const { dependencies, peerDependencies } = manifestOf('.')
  const installed = Object.keys({ ...dependencies, ...peerDependencies })
  const { outputFiles, metafile } = await build({
    entryPoints,
    outbase: 'src',
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    external: [...installed.filter((name) => !FOR_TYPES.includes(name)), ...NEVER_LOADED],
    plugins: [slimUndici],
    banner: { js: REQUIRE },
    // Names and short lines stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'warning',
    metafile: true,
    write: false,
  })
  // Chunks are named by their content, so with them in place first, both the old and the new entry points work.
  const isEntry = ({ path }) => !/chunks$/.test(dirname(path))
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    put(file.path, withSteadySpreads(file.text), isEntry(file) ? 0o755 : 0o644)
  }
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  )
  for (const folder of new Set(packages)) keepLicence(folder)
}
