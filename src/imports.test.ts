import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'

/** The linter checks the direction of imports, but does not see an inline import type or a template literal. */
const UNSEEN_IMPORT = /\bimport\((`\.|'\.[^']*'\)\.[A-Z])|typeof import\('\./

test('the source imports its own files only in forms that the linter checks', () => {
  const sources = readdirSync(import.meta.dirname, { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name))
  expect(sources.length).toBeGreaterThan(100)
  expect(sources.filter((name) => UNSEEN_IMPORT.test(readFileSync(join(import.meta.dirname, name), 'utf8')))).toEqual(
    [],
  )
})
