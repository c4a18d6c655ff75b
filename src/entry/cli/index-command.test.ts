import { once } from 'node:events'
import { rmSync, writeFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { startCli } from '../../../test/kit/cli.ts'
import { startDocuments } from '../../../test/kit/documents.ts'

vi.setConfig({ testTimeout: 120_000 })

function withCli(files) {
  const documents = startDocuments(files)
  const start = (...args) =>
    startCli(['index', ...args], { cwd: documents.folder, env: { DOORNOTE_DATA_DIR: documents.dataDir } })
  return { ...documents, start, run: (...args) => start(...args).ended }
}

test('it indexes, names what it skips in plain text, lists and removes', async () => {
  const { run, titles, at } = withCli({ 'd/a.md': 'tea', 'd/b.md': 'tea', 'd/\x1b[2J\nx.md': '', 'd/c.png': '' })
  const { code, stdout, stderr } = await run('d')
  expect([code, stdout]).toEqual([
    0,
    'default: 2 files, 2 passages (2 added, 0 updated, 0 unchanged, 0 removed, 2 skipped)\n',
  ])
  expect(stderr).toMatch(/Reading file 1 of 4.*Skipped [^\n]*\[2J.x.md: It holds no text.\n.*Skipped [^\n]*c\.png: /s)
  expect(stderr).not.toMatch(/[^\P{Cc}\n]/u)
  expect(await titles('tea', ['default'])).toEqual(['d/a.md', 'd/b.md'])

  expect((await run('--remove', 'default', 'd/b.md')).stdout).toBe('Removed 1 file from default.\n')
  expect((await run('--list')).stdout).toBe(`default: 1 file, 1 passage\n  ${at('d')}\n`)
  expect(JSON.parse((await run('d', '--collection', '인사', '--json')).stdout)).toMatchObject({
    collection: '인사',
    added: 2,
  })
  expect((await run('--remove', 'default')).code).toBe(0)
  expect(JSON.parse((await run('--list', '--json')).stdout)).toMatchObject([{ name: '인사', files: 2, passages: 2 }])
})

test.each([
  [[], 'Give the folders or files'],
  [[''], 'A path is empty'],
  [['nowhere'], 'nowhere: It does not exist'],
  [['--list', 'a.md'], '--list takes no paths'],
  [['--remove', 'hr'], 'no collection "hr"'],
  [['a.md', '--collection', 'wiki', '--config', 'c.yaml'], 'another search engine'],
])('%j fails with the cause', async (args, cause) => {
  const config = 'collections:\n  wiki: { type: mcp, command: wiki-search }'
  const { code, stdout, stderr } = await withCli({ 'a.md': 'tea', 'c.yaml': config }).run(...args)
  expect([code > 0, stdout, stderr]).toEqual([true, '', expect.stringContaining(cause)])
})

test('a kill in the middle of a run leaves the last good index, and the next run works', async () => {
  const { run, start, titles, at } = withCli({ 'd/old.md': 'tea' })
  await run('d', '--collection', 'hr')
  rmSync(at('d/old.md'))
  // Far more than SQLite's cache holds, so that the unfinished run has reached the disk.
  writeFileSync(at('d/large.md'), `# Part\n${'Some words to fill a passage with. '.repeat(15)}\n`.repeat(30_000))
  const { child, output, ended } = start('d', '--collection', 'hr')
  while (!output.stderr.includes('Indexing passage')) await once(child.stderr, 'data')
  child.kill('SIGKILL')
  expect((await ended).code).toBeNull()
  expect(await titles('tea words')).toEqual(['d/old.md'])

  writeFileSync(at('d/large.md'), 'tea')
  expect((await run('d', '--collection', 'hr')).stdout).toContain('1 added, 0 updated, 0 unchanged, 1 removed')
  expect(await titles('tea words')).toEqual(['d/large.md'])
})

test('runs that start together on a new collection all take effect', async () => {
  const { run, titles } = withCli({ 'a/x.md': 'tea', 'b/x.md': 'tea', 'c/x.md': 'tea' })
  const runs = await Promise.all(['a', 'b', 'c'].map((path) => run(path, '--collection', 'hr')))
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0])
  expect(await titles('tea')).toEqual(['a/x.md', 'b/x.md', 'c/x.md'])
})
