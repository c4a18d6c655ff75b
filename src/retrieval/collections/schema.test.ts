import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import Libsql from 'libsql'
import { expect, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'
import { sampleFile } from '../../../test/kit/office-files.ts'
import { collectionFile } from './collection-file.ts'
import { listFiles } from './manage-collections.ts'

test('a collection of 0.1.0 is searched as it is, and the next run reads its unchanged files again', async () => {
  const { dataDir, at, index, search } = startDocuments({
    'docs/leave.md': '# Leave\n\nStaff get 15 days. <!-- walrus -->\n',
  })
  const file = collectionFile(dataDir, 'hr')
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, sampleFile('collection-v1.sqlite'))
  const db = new Libsql(file)
  db.prepare('UPDATE roots SET path = ?').run(at('docs'))
  db.prepare('UPDATE files SET path = ?').run(at('docs/leave.md'))
  db.close()

  expect(await search('staff')).toEqual([
    {
      title: 'docs/leave.md > Leave',
      url: 'doc://hr/docs/leave.md#leave',
      snippet: 'Staff get 15 days. <!-- walrus -->',
      collection: 'hr',
    },
  ])
  expect(await listFiles(dataDir, 'hr')).toMatchObject({ indexed: [{ readAt: null, unread: [] }], skipped: [] })
  expect(await index('docs')).toMatchObject({ updated: 1, files: 1 })
  expect(await search('staff')).toMatchObject([{ snippet: 'Staff get 15 days.' }])
  expect(await index('docs')).toMatchObject({ unchanged: 1 })
})
