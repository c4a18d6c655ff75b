import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { test } from 'vitest'

/** Outside test sets and recordings live beside the project, never in it. */
export const sharedPath = (path = '') => resolve(import.meta.dirname, '../../../shared', path)

export const readShared = (path) => readFileSync(sharedPath(path), 'utf8')

const ABSENT = '../shared is absent, which has the recorded replies and outside samples'

/** A test that reads outside data. It is skipped, and says why, where that data is absent. */
export const sharedTest = (name, run) =>
  test(name, (context) => (existsSync(sharedPath()) ? run(context) : context.skip(ABSENT)))
