import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { packageFile } from '../../src/platform/package-files.ts'

/** Writes one of the ranker's data files, formatted as the linter wants it. */
export function save(name: string, data: unknown): void {
  const path = packageFile(`src/evidence/passages/${name}`)
  writeFileSync(path, JSON.stringify(data))
  execFileSync(process.execPath, [packageFile('node_modules/@biomejs/biome/bin/biome'), 'format', '--write', path])
}
