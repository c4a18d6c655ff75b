import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { packageFile } from '../src/runtime/package-files.ts'

/** Writes a data file of the package, formatted as the linter wants it. */
export function save(file: string, data: unknown): void {
  const path = packageFile(file)
  writeFileSync(path, JSON.stringify(data))
  execFileSync(process.execPath, [packageFile('node_modules/@biomejs/biome/bin/biome'), 'format', '--write', path])
}
