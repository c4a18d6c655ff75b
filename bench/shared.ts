import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

/** A path in the benchmark data beside the project. Where that is absent, this says so and ends the process. */
export function sharedData(path: string): string {
  const found = resolve(import.meta.dirname, '../../shared/benchmarks', path)
  if (existsSync(found)) return found
  console.log(`Skipped: ../shared/benchmarks/${path} is absent.`)
  process.exit(0)
}
