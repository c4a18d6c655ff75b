// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work in a fresh clone.
import { execSync } from 'node:child_process'
import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

process.chdir(join(import.meta.dirname, '..'))

function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => changedAt(join(path, name))))
}

function refresh(stamp, inputs, command) {
  if (inputs.every((input) => changedAt(input) <= changedAt(stamp))) return
  // Progress goes to stderr, which keeps stdout for the command that follows.
  execSync(command, { stdio: ['ignore', 2, 2] })
  writeFileSync(stamp, '')
}

refresh('node_modules/.installed', ['package-lock.json'], 'npm ci --include=dev --ignore-scripts --no-audit --no-fund')
refresh('dist/.built', ['src', 'web', 'scripts', 'package.json', 'package-lock.json'], 'npm run --silent build')
