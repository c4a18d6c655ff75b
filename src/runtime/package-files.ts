import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const require = createRequire(import.meta.url)

/** A file of this package, by its path from the package's root. The same from `src/`, `dist/` and an install. */
export function packageFile(path: string): string {
  return join(dirname(require.resolve('doornote/package.json')), path)
}

export function packageVersion(): string {
  const manifest: { version: string } = require('doornote/package.json')
  return manifest.version
}

/** What Doornote calls itself to every site, engine and model. */
export function userAgent(): string {
  return `Doornote/${packageVersion()}`
}
