import * as fs from 'node:fs'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'
import { collectionFile } from './collection-file.ts'
import { listCollections, removeCollection, removePaths } from './manage-collections.ts'
import { openIndex } from './schema.ts'
import indexSettled from './watch/index-settled.worker.ts'

vi.mock('node:fs', { spy: true })

/** Permissions do not stop root, who runs the tests in a container. */
async function deny(call, path) {
  const real = (await vi.importActual('node:fs'))[call]
  const spy = vi.mocked(Reflect.get(fs, call))
  spy.mockImplementation((asked, ...rest) => {
    if (asked === path) throw Object.assign(new Error('denied'), { code: 'EACCES' })
    return real(asked, ...rest)
  })
  onTestFinished(() => void spy.mockImplementation(real))
}

test('a second run reads only what changed, and drops what was deleted', async () => {
  const { index, titles, at } = startDocuments({
    'd/a.md': 'apple',
    'd/b.md': 'berry',
    'd/c.md': 'cherry',
    'd/t.md': 'tea',
  })
  await index('d')
  const { atime, mtime } = fs.statSync(at('d/b.md'))
  fs.writeFileSync(at('d/b.md'), 'melon')
  fs.utimesSync(at('d/b.md'), atime, mtime)
  fs.utimesSync(at('d/t.md'), 1, 1)
  fs.renameSync(at('d/c.md'), at('d/e.md'))
  await deny('readFileSync', at('d/a.md'))
  expect(await index('d')).toMatchObject({ added: 1, updated: 1, unchanged: 2, removed: 1, skipped: [], files: 4 })
  expect(await titles('berry')).toEqual([])
  expect(await titles('apple melon cherry')).toEqual(['d/a.md', 'd/b.md', 'd/e.md'])
})

test('after any edits and deletions, each word finds just the files that hold it', async () => {
  const words = ['apple', 'berry', 'cherry']
  const edit = fc.tuple(fc.constantFrom('x', 'y', 'z'), fc.subarray(words))
  const property = fc.asyncProperty(fc.array(fc.array(edit, { maxLength: 3 })), async (rounds) => {
    const { index, titles, at } = startDocuments({ 'd/kept.md': 'tea' })
    const holding = new Map()
    for (const edits of rounds) {
      for (const [name, held] of edits) {
        holding.set(`d/${name}.md`, held)
        if (held.length > 0) fs.writeFileSync(at(`d/${name}.md`), held.join(' '))
        else fs.rmSync(at(`d/${name}.md`), { force: true })
      }
      await index('d')
      for (const word of words) {
        expect(await titles(word)).toEqual(
          [...holding.keys()].filter((file) => holding.get(file).includes(word)).sort(),
        )
      }
    }
  })
  await fc.assert(property, { seed: 8, numRuns: 15 })
}, 120_000)

test("indexing one folder leaves another's files, and folders of one name stay apart", async () => {
  const { index, titles, at } = startDocuments({ 'a/docs/x.md': 'tea', 'b/docs/x.md': 'tea', 'a/docs2/x.md': 'tea' })
  for (const path of ['a/docs', 'b/docs', 'a/docs2']) await index(path)
  expect(await titles('tea')).toEqual(['docs (b)/x.md', 'docs/x.md', 'docs2/x.md'])
  fs.rmSync(at('a/docs/x.md'))
  await index('a/docs/')
  expect(await titles('tea')).toEqual(['docs (b)/x.md', 'docs2/x.md'])
})

test('a file that is reached by several paths is indexed once, under one name', async () => {
  const { index, titles, at } = startDocuments({ 'd/sub/x.md': 'tea', 'd/.notes/y.md': 'tea' })
  fs.symlinkSync(at('d'), at('alias'))
  await index(['d/sub/x.md', 'd', 'd', 'd/.notes'])
  for (const path of ['d/sub', 'alias', 'alias/sub', 'd'])
    expect(await index(path)).toMatchObject({ added: 0, removed: 0 })
  expect(await titles('tea')).toEqual(['d/.notes/y.md', 'd/sub/x.md'])
})

test('a file that was named by itself, as a shell pattern does, is dropped once it is deleted', async () => {
  const { index, titles, at } = startDocuments({ 'a.md': 'tea', 'b.md': 'tea' })
  await index(['a.md', 'b.md'])
  fs.rmSync(at('b.md'))
  expect(await index('a.md')).toMatchObject({ removed: 1, missing: [] })
  expect(await titles('tea')).toEqual(['a.md'])
})

test('a folder that is missing keeps its files until it is removed by name', async () => {
  const { index, titles, at, dataDir } = startDocuments({ 'drive/x.md': 'tea', 'd/y.md': 'tea' })
  await index(['drive', 'd'])
  fs.rmSync(at('drive'), { recursive: true })
  await expect(index(['d', 'drive'])).rejects.toThrow(/drive: It does not exist. Nothing was changed/)
  expect(await index('d')).toMatchObject({ missing: [at('drive')], files: 2 })
  expect(await removePaths(dataDir, 'hr', [at('drive')])).toBe(1)
  await expect(removePaths(dataDir, 'hr', [at('drive')])).rejects.toThrow('holds nothing from there')
  expect(await titles('tea')).toEqual(['d/y.md'])
})

test('the empty folder that an unmounted drive leaves wipes nothing', async () => {
  const { index, titles, at, dataDir } = startDocuments({ 'drive/x.md': 'tea' })
  await index('drive')
  const db = await openIndex(dataDir, 'hr')
  db.exec("UPDATE roots SET device = 'another'")
  db.close()
  fs.rmSync(at('drive/x.md'))
  await expect(index('drive')).rejects.toThrow('seems not to be mounted')
  expect(await titles('tea')).toEqual(['drive/x.md'])
})

test('what cannot be opened keeps its text, and what has changed into nonsense loses it', async () => {
  const { index, titles, at } = startDocuments({ 'd/a.md': 'tea', 'd/b.md': 'tea', 'd/sub/c.md': 'tea' })
  await index('d')
  fs.appendFileSync(at('d/a.md'), '!')
  fs.writeFileSync(at('d/b.md'), Buffer.from([0xbf, 0xac]))
  await deny('readFileSync', at('d/a.md'))
  await deny('readdirSync', at('d/sub'))
  expect((await index('d')).skipped).toEqual([
    { path: at('d/sub'), reason: 'Permission to read it is denied.', kept: true },
    { path: at('d/a.md'), reason: 'Permission to read it is denied.', kept: true },
    { path: at('d/b.md'), reason: expect.stringContaining('UTF-8'), kept: false },
  ])
  expect(await titles('tea')).toEqual(['d/a.md', 'd/sub/c.md'])
})

test('hidden and system files are skipped, link loops end, and a link out of the folder is not followed', async () => {
  const clutter = ['.git/a.md', '.a.md', 'node_modules/p/a.md', '~$a.docx', '__MACOSX/a.md', '../secret.txt']
  const { index, titles, at } = startDocuments(
    Object.fromEntries(['a.md', '..data/b.md', ...clutter].map((path) => [`d/${path}`, 'tea'])),
  )
  const links = { again: '.', self: 'self', 'copy.md': 'a.md', 'b.md': '..data/b.md', 'out.txt': '../secret.txt' }
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, at(`d/${name}`))
  expect((await index('d')).skipped).toMatchObject([
    { path: at('d/out.txt'), reason: expect.stringContaining('leads out of the folder') },
    { path: at('d/self'), reason: expect.stringContaining('back to itself') },
  ])
  expect(await titles('tea')).toEqual(['d/a.md', 'd/b.md'])
})

test('a folder with nothing to read makes no collection', async () => {
  const { index, collections } = startDocuments({ 'd/a.hwp': '', 'd/b.md': '' })
  await expect(index('d')).rejects.toThrow(/a.hwp: It holds no text.\n.*b.md: It holds no text/)
  expect(await collections.names()).toEqual([])
})

test('a search during a run sees the last index, and an abort leaves it', async () => {
  const { index, titles, at } = startDocuments({ 'd/a.md': 'old tea' })
  await index('d')
  fs.renameSync(at('d/a.md'), at('d/b.md'))
  const controller = new AbortController()
  let during
  const onProgress = ({ step }) => {
    if (step !== 'writing') return
    during = titles('tea')
    controller.abort(new Error('stopped'))
  }
  await expect(index('d', { signal: controller.signal, onProgress })).rejects.toThrow('stopped')
  expect([await during, await titles('tea')]).toEqual([['d/a.md'], ['d/a.md']])
})

test('a second writer waits for the first, up to a limit, and readers do not', async () => {
  const { index, titles, dataDir } = startDocuments({ 'a/x.md': 'tea', 'b/x.md': 'tea', 'c/x.md': 'tea' })
  await Promise.all([index('a'), index('b')])
  const other = await openIndex(dataDir, 'hr')
  other.exec('BEGIN IMMEDIATE; DELETE FROM passages')
  expect(await titles('tea')).toEqual(['a/x.md', 'b/x.md'])
  await expect(index('c', { waitMs: 1 })).rejects.toThrow('another index run is writing to it')
  const onProgress = ({ step }) => step === 'waiting' && other.exec('ROLLBACK')
  expect(await index('c', { onProgress })).toMatchObject({ files: 3, passages: 3 })
  other.close()
})

test('a removed collection is gone at once, from the disk too, and its name can be used again', async () => {
  const { index, search, titles, dataDir, collections, at } = startDocuments({ 'a/x.md': 'zanzibar', 'b/x.md': 'tea' })
  await index('a')
  expect(await listCollections(dataDir)).toMatchObject([{ name: 'hr', files: 1, passages: 1, paths: [at('a')] }])
  expect(await search('zanzibar')).toHaveLength(1)
  await removeCollection(dataDir, 'hr')
  await expect(search('zanzibar')).rejects.toMatchObject({ code: 'not_found' })
  await expect(removeCollection(dataDir, 'hr')).rejects.toMatchObject({ code: 'not_found' })
  expect([await collections.names(), await listCollections(dataDir)]).toEqual([[], []])
  for (const side of ['', '-wal'])
    expect(fs.readFileSync(collectionFile(dataDir, 'hr') + side).includes('zanzibar')).toBe(false)
  await index('b')
  expect(await titles('zanzibar tea')).toEqual(['b/x.md'])
})

test.each(['', '../up', 'a b', 'a,b', '.hidden', 'x'.repeat(65)])(
  '%j is no name for a collection',
  async (collection) => {
    await expect(startDocuments({ 'a.md': 'tea' }).index('a.md', { collection })).rejects.toThrow("collection's name")
  },
)

test('a watcher leaves a file whose writer begins just as it is read', async () => {
  const { index, titles, at, dataDir } = startDocuments({ 'd/a.md': 'apple' })
  await index('d')
  fs.writeFileSync(at('d/a.md'), 'berry pie')
  const real = (await vi.importActual('node:fs')).readFileSync
  vi.mocked(fs.readFileSync).mockImplementation((path, ...rest) => {
    if (path === at('d/a.md')) fs.writeFileSync(path, 'cherry')
    return real(path, ...rest)
  })
  onTestFinished(() => void vi.mocked(fs.readFileSync).mockImplementation(real))
  const task = { dataDir, collection: 'hr', paths: [at('d')], emptied: [], refused: new Map() }
  expect(await indexSettled(task, () => {})).toMatchObject({ isUnsettled: true })
  expect([await titles('apple'), await titles('cherry')]).toEqual([['d/a.md'], []])
})
