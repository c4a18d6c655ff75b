import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'
import { collectionFile } from './collection-file.ts'
import { removeCollection, removePaths } from './manage-collections.ts'

test.each([
  [
    'deleted',
    ({ at, index }) => {
      rmSync(at('d/secret.md'))
      return index('d')
    },
  ],
  [
    'edited',
    ({ at, index }) => {
      writeFileSync(at('d/secret.md'), 'Nothing.')
      return index('d')
    },
  ],
  ['taken out', ({ at, dataDir }) => removePaths(dataDir, 'hr', [at('d/secret.md')])],
  ['removed with its collection', ({ dataDir }) => removeCollection(dataDir, 'hr')],
])('neither the text nor the terms of a file that was %s stay in the files', async (_, drop) => {
  const others = Array.from({ length: 30 }, (_, at) => [`d/${at}.md`, `apple number ${at}`])
  const documents = startDocuments({ 'd/secret.md': 'The code is zqxwvkjh.', ...Object.fromEntries(others) })
  await documents.index('d')
  // A gateway has the file open meanwhile.
  expect(await documents.titles('zqxwvkjh')).toHaveLength(1)
  const folder = dirname(collectionFile(documents.dataDir, 'hr'))
  const bytes = () =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), 'latin1'))
      .join('')
  expect(bytes()).toContain('qxwvkjh')
  await drop(documents)
  expect(bytes()).not.toContain('qxwvkjh')
})
