import { join } from 'node:path'
import { inspect } from 'node:util'
import { expect, test } from 'vitest'
import { scratch } from '../../../test/kit/scratch.ts'
import { openStore } from './open-store.ts'

test('a location chooses its kind of store', async () => {
  expect((await openStore('memory\n')).kind).toBe('memory')
  const store = await openStore(join(scratch(), 'store.db'))
  await store.close()
  expect(store.kind).toBe('sqlite')
})

test.each([
  'postgres://me:hunter2@db.test/doornote',
  '"redis://:hunter2@db.test"',
  'redis:/db.test',
  'db.test:6379',
  'redis://:hunter2/x@db.test:6379',
  'redis://:hunter2%@db.test:6379',
  'redis://:hunter2@db.test:6379/main',
  ' ',
])('%j is refused, without its password', async (location) => {
  const error = await openStore(location).catch((thrown) => thrown)
  expect(error.code).toBe('invalid_config')
  expect(inspect(error)).not.toContain('hunter2')
})
