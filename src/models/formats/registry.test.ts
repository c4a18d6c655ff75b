import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { FORMAT_NAMES } from './registry.ts'

const SRC = fileURLToPath(new URL('../../', import.meta.url))
/** Data: each provider's format, each coding agent's, and the providers' names in traces (`gemini` is one too). */
const DATA_FILES = ['models/providers/catalog.ts', 'entry/cli/run/agents.ts', 'runtime/tracing/open-telemetry.ts']

function breaches(path, code) {
  const folder = /^models\/formats\/([^/]+)\//.exec(path)?.[1]
  const others = FORMAT_NAMES.filter((name) => name !== folder).join('|')
  const literal = `['"](${others})['"]`
  const rules = [`case ${literal}`, `(format|api|issuer|from)\\w*(\\(\\))? [!=]==? ${literal}`]
  if (!folder) {
    // "messages" is also the name of a request field, so it may be quoted where it is not compared.
    rules.push(`(?!.messages)${literal}`, `[!=]==? ${literal}`, `extras\\??\\.(${others})\\b`)
    rules.push('Record<FormatName,', `import .*(${others})/descriptor`)
  }
  return code.split('\n').filter((line) => rules.some((rule) => new RegExp(rule, 'i').test(line)))
}

test("no code outside a format's folder depends on the format's name", () => {
  const found = readdirSync(SRC, { recursive: true })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => /(?<!\.test)\.ts$/.test(path) && ![...DATA_FILES, 'models/formats/registry.ts'].includes(path))
    .flatMap((path) => breaches(path, readFileSync(SRC + path, 'utf8')).map((line) => `${path}: ${line.trim()}`))
  expect(found).toEqual([])
})

test.each([
  ['gateway/plan-turn.ts', "if (inboundFormat !== 'messages') return"],
  ['models/formats/cache-control.ts', 'return extras?.responses'],
  ['config/defaults.ts', 'const FIELDS: Record<FormatName, string[]> = {'],
  ['models/formats/messages/call/write-tools.ts', "if (tool.format === 'converse') return"],
])('the check finds it in %s', (path, line) => {
  expect(breaches(path, line)).toEqual([line])
})

test('each folder with a format is in the registry', () => {
  const folders = readdirSync(`${SRC}models/formats`, { withFileTypes: true }).filter((entry) => entry.isDirectory())
  expect(folders.map(({ name }) => name).sort()).toEqual([...FORMAT_NAMES].sort())
})
