import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../../../test/kit/scratch.ts'
import { openDatabase } from './open-database.ts'

const steps = ["CREATE TABLE notes (text); INSERT INTO notes VALUES ('서울')", 'ALTER TABLE notes ADD stars DEFAULT 3']
const format = (...migrations) => ({ name: 'notebook', applicationId: 1, migrations })

async function fileOf(...migrations) {
  const path = join(scratch(), 'notes.db')
  const database = await openDatabase(path, format(...migrations))
  database.close()
  return path
}

const notesIn = async (path, ...migrations) =>
  (await openDatabase(path, format(...migrations))).prepare('SELECT * FROM notes').all()

test('an older file is brought up to date once, with its data', async () => {
  const path = await fileOf(steps[0])
  const both = await Promise.all([notesIn(path, ...steps), notesIn(path, ...steps)])
  expect(both).toEqual([[{ text: '서울', stars: 3 }], [{ text: '서울', stars: 3 }]])
})

test('a migration that fails changes nothing', async () => {
  const path = await fileOf(steps[0])
  await expect(notesIn(path, ...steps, 'DROP TABLE absent')).rejects.toThrow('no such table')
  expect(await notesIn(path, steps[0])).toEqual([{ text: '서울' }])
})

test('a newer file is refused', async () => {
  await expect(notesIn(await fileOf(...steps), steps[0])).rejects.toThrow(/format 2.*up to format 1.*Upgrade/)
})

test('another kind of database, another kind of file and a folder are refused and left alone', async () => {
  const other = openDatabase(await fileOf(steps[0]), { ...format(...steps), applicationId: 2 })
  await expect(other).rejects.toThrow('another kind of database')
  const folder = scratch({ 'letter.txt': 'Not a database at all.\n'.repeat(50) })
  await expect(notesIn(join(folder, 'letter.txt'), ...steps)).rejects.toThrow(/letter.txt.*not a database/)
  expect(readFileSync(join(folder, 'letter.txt'), 'utf8')).toBe('Not a database at all.\n'.repeat(50))
  await expect(notesIn(folder, ...steps)).rejects.toThrow('it is a folder')
})
