import { rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startDocuments } from '../../../../test/kit/documents.ts'
import { createAvailability, EMPTY_GRACE_MS } from './available-paths.ts'
import indexSettled from './index-settled.worker.ts'

function start(files) {
  const documents = startDocuments(files)
  const task = {
    dataDir: documents.dataDir,
    collection: 'hr',
    paths: [documents.at('d')],
    emptied: [],
    refused: new Map(),
  }
  return { ...documents, run: (more = {}) => indexSettled({ ...task, ...more }, () => {}) }
}

test('a file that is being written or replaced keeps its earlier text, and holds up no other', async () => {
  const { run, at, titles } = start({ 'd/a.txt': 'walrus', 'd/b.txt': 'badger' })
  await run()
  writeFileSync(at('d/c.txt'), 'heron')
  writeFileSync(at('d/a.txt'), '')
  const running = run()
  writeFileSync(at('d/a.txt'), 'half of')
  rmSync(at('d/b.txt'))
  expect(await running).toMatchObject({ isUnsettled: true })
  expect(await titles('walrus badger heron')).toEqual(['d/a.txt', 'd/b.txt', 'd/c.txt'])
  expect(await run()).toMatchObject({ isUnsettled: false, report: { updated: 1, removed: 1 } })
}, 60_000)

test('an unreadable file stays listed, and is tried again only when it changes', async () => {
  const { run, at, collections } = start({ 'd/a.txt': '' })
  const { refused, report } = await run()
  expect(report.skipped).toHaveLength(1)
  expect((await run({ refused })).report.skipped).toEqual([])
  expect((await collections.status('hr')).totals).toMatchObject({ unreadFiles: 1 })
  writeFileSync(at('d/a.txt'), 'walrus')
  expect((await run({ refused })).report).toMatchObject({ added: 1 })
}, 60_000)

test('a folder that was indexed under its real path is followed through a link', async () => {
  const { run, at, index } = start({ 'd/a.txt': 'walrus' })
  await index('d')
  symlinkSync(at('d'), at('link'))
  writeFileSync(at('d/b.txt'), 'otter')
  expect(await run({ paths: [at('link')] })).toMatchObject({ isUnsettled: false, report: { added: 1, files: 2 } })
}, 60_000)

test('only the folder that held the files counts as emptied, and only after a while', () => {
  const judge = createAvailability()
  const scan = (identity, isEmpty) => ({ path: '/d', identity, isEmpty, digest: '' })
  expect(judge(scan('1:1', true), 0)).toBe('missing')
  expect(judge(scan('1:1', false), 0)).toBe('filled')
  for (const now of [0, 1e9])
    for (const identity of [undefined, '2:7']) expect(judge(scan(identity, true), now)).toBe('missing')
  expect(judge(scan('1:1', true), 2e9)).toBe('missing')
  expect(judge(scan('1:1', true), 2e9 + EMPTY_GRACE_MS)).toBe('emptied')
})
