import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as z from 'zod'
import { startDocuments } from '../../../test/kit/documents.ts'
import { serve } from '../../../test/kit/serve.ts'
import { shortenTimeout } from '../../../test/kit/shorten-timeout.ts'
import { collectionFile } from './collection-file.ts'
import { listCollections, removeCollection } from './manage-collections.ts'
import { openIndex } from './schema.ts'
import { MATCHED_PASSAGES, MAX_QUERY_TERMS } from './search-index.ts'

test('searching makes no file, and a collection is seen as soon as it is indexed', async () => {
  const { index, search, collections, dataDir } = startDocuments({ 'a.md': 'Employees are running.' })
  expect(await collections.names()).toEqual([])
  for (const name of ['hr', '../hr', '__proto__', '\0']) {
    await expect(search('run', [name])).rejects.toMatchObject({ code: 'not_found' })
  }
  expect(existsSync(dataDir)).toBe(false)
  await index('a.md')
  expect(await collections.names()).toEqual(['hr'])
  expect(await search('employee runs')).toHaveLength(1)
})

test('a data folder that was deleted and filled again is seen too', async () => {
  const { index, titles, dataDir } = startDocuments({ 'a.md': 'tea', 'b.md': 'tea' })
  await index('a.md')
  expect(await titles('tea')).toEqual(['a.md'])
  rmSync(dataDir, { recursive: true })
  await index('b.md')
  expect(await titles('tea')).toEqual(['b.md'])
})

test('a query is only ever words', async () => {
  const { index, titles } = startDocuments({ 'a.md': 'Green tea', 'b.md': 'Coffee' })
  await index(['a.md', 'b.md'])
  expect(await titles('tea NOT coffee')).toEqual(['a.md', 'b.md'])
  expect([await titles('cof*'), await titles(''), await titles('"')]).toEqual([[], [], []])
  const unknown = Array.from({ length: MAX_QUERY_TERMS * 2 }, (_, at) => `w${at}`).join(' ')
  expect(await titles(`${unknown} tea`)).toEqual(['a.md'])
  const syntax = fc.constantFrom(
    '"',
    "'",
    '(',
    ')',
    '*',
    '^',
    '-',
    'body:',
    'NEAR(',
    'AND',
    '{',
    '\0',
    '\ud800',
    'ㄱ',
    'ﷺ',
  )
  const property = fc.asyncProperty(fc.array(syntax), async (parts) => {
    expect(await titles(`${parts.join('')} tea`)).toEqual(['a.md'])
  })
  await fc.assert(property, { seed: 8, numRuns: 100 })
})

test("one collection's text neither shows in another's results nor affects their order", async () => {
  const files = {
    'a/1.md': 'merger plan',
    'a/2.md': 'lunch',
    'a/3.md': 'lunch menu',
    'b/x.md': '# S\nmerger\n'.repeat(50),
  }
  const { index, search } = startDocuments(files)
  await index('a')
  const alone = await search('merger lunch')
  await index('b', { collection: 'HR' })
  expect(await search('merger lunch')).toEqual(alone)
  expect(await search('merger plan', ['HR', 'hr', 'hr'], 2)).toMatchObject([{ title: 'a/1.md' }, { collection: 'HR' }])
})

test('file names, headings and table headers are searched, and anchors tell equal headings apart', async () => {
  const rows = Array.from({ length: 200 }, (_, at) => `| City${at} | ${at} |`).join('\n')
  const { index, search } = startDocuments({
    'd/leave.md': '# Sick days\n## Limits\nTen.\n# Holidays\n## Limits\nTwenty.',
    'd/trips.md': `| Place | Allowance |\n| --- | --- |\n${rows}`,
  })
  await index('d')
  expect((await search('leave holiday limit')).map(({ url }) => url)).toEqual([
    'doc://hr/d/leave.md#holidays/limits',
    'doc://hr/d/leave.md#sick-days/limits',
  ])
  expect((await search('City150 allowance'))[0]).toMatchObject({
    snippet: expect.stringContaining('City150'),
    context: '| Place | Allowance |',
  })
})

test('words too common to rank in full still find the best passage', async () => {
  const filler = (word) => `# S\n${word} is here among other words\n`.repeat(MATCHED_PASSAGES + 1)
  const { index, search } = startDocuments({
    'd/a.md': filler('travel') + filler('policy'),
    'd/z.md': '# One\nThe travel policy\n# Policy\nRead this\n# Two\nA zebra',
  })
  await index('d')
  expect((await search('travel policy'))[0].snippet).toBe('The travel policy')
  expect((await search('policy'))[0].snippet).toBe('Read this')
  expect(await search('zebra travel')).toHaveLength(10)
}, 60_000)

test('an index of other terms is rebuilt from its own text, with no need of the files', async () => {
  const { index, titles, dataDir, at } = startDocuments({ 'a.md': 'tea' })
  await index('a.md')
  rmSync(at('a.md'))
  const db = await openIndex(dataDir, 'hr')
  db.exec(`UPDATE collection SET fingerprint = 'old'; DELETE FROM terms WHERE rowid = 1;
    INSERT INTO terms (rowid, place, body) VALUES (1, '', 'oldterm')`)
  db.close()
  expect(await Promise.all([titles('tea'), titles('tea'), titles('oldterm')])).toEqual([['a.md'], ['a.md'], []])
})

test('a search does not wait for a long rebuild', async () => {
  const { index, search, dataDir } = startDocuments({ 'a.md': 'tea' })
  await index('a.md')
  const db = await openIndex(dataDir, 'hr')
  db.exec("UPDATE collection SET fingerprint = 'old'")
  db.close()
  vi.doMock('./index-writer.ts', () => ({ writeIndex: () => new Promise(() => {}) }))
  onTestFinished(() => vi.doUnmock('./index-writer.ts'))
  shortenTimeout(30_000)
  await expect(search('tea')).rejects.toMatchObject({ status: 503, message: expect.stringContaining('being rebuilt') })
})

test('a damaged file is named, harms no other collection, and can be removed', async () => {
  const { index, search, collections, dataDir } = startDocuments({ 'a.md': 'tea' })
  mkdirSync(dirname(collectionFile(dataDir, 'bad')), { recursive: true })
  writeFileSync(collectionFile(dataDir, 'bad'), 'not a database'.repeat(100))
  await index('a.md')
  const fault = 'The collection "bad" cannot be read: its file is damaged. Run "doornote index --remove bad"'
  await expect(search('tea', ['bad'])).rejects.toThrow(fault)
  expect(await collections.names()).toEqual(['bad', 'hr'])
  expect(await listCollections(dataDir)).toMatchObject([{ fault: expect.stringContaining(fault) }, { files: 1 }])
  await removeCollection(dataDir, 'bad')
  await index('a.md', { collection: 'bad' })
  expect(await search('tea', ['bad'])).toHaveLength(1)
})

async function companyEngine(search, settings = {}) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'company', version: '1' })
    server.registerTool('search', { inputSchema: z.object({ query: z.string() }) }, search)
    return server
  })
  const handle = toNodeHandler(handler)
  const { url } = await serve((request, response) => handle(response.req, response, request.json))
  return { wiki: { type: 'mcp', base_url: `${url}/mcp`, ...settings } }
}

test("a company's own engine is a collection beside the indexed ones", async () => {
  const results = ({ query }) => [
    { title: 'One\nline', url: 'https://wiki.internal/1#top', snippet: `Asked: ${query}` },
    { title: '', url: '/shares/hr/pay (old).doc', snippet: 'Two' },
  ]
  const remote = await companyEngine((input) => ({ content: [{ type: 'text', text: JSON.stringify(results(input)) }] }))
  const { index, search, collections } = startDocuments({ 'a.md': 'tea' }, remote)
  await index('a.md')
  expect(await collections.names()).toEqual(['hr', 'wiki'])
  expect(await search('tea kim@corp.kr', ['wiki', 'hr'])).toMatchObject([
    { collection: 'hr' },
    { collection: 'wiki', title: 'One line', url: 'https://wiki.internal/1#top', snippet: 'Asked: tea kim@corp.kr' },
    { collection: 'wiki', url: 'doc://wiki/shares/hr/pay%20%28old%29.doc' },
  ])
})

test('an engine that fails or is late is a failure, never an empty list', async () => {
  const failing = await companyEngine(() => ({ isError: true, content: [{ type: 'text', text: 'index offline' }] }))
  await expect(startDocuments({}, failing).search('tea', ['wiki'])).rejects.toThrow(/"wiki".*index offline/)
  const late = await companyEngine(() => new Promise(() => {}), { timeout: 0.05 })
  await expect(startDocuments({}, late).search('tea', ['wiki'])).rejects.toThrow('gave no answer in 0.05 seconds')
})

test('a query finds a document in another language', async () => {
  const { index, titles } = startDocuments({
    'leave.md': 'Employees get fifteen days of paid vacation in each year.',
    'password.md': 'The password of a laptop has to be changed in each quarter.',
    '출장.md': '출장 중 호텔 숙박비는 영수증을 제출하면 회사가 지급한다.',
    '주차.md': '주차장은 건물 지하에 있다.',
  })
  await index(['leave.md', 'password.md', '출장.md', '주차.md'])
  expect((await titles('직원 휴가는 며칠인가요'))[0]).toBe('leave.md')
  expect((await titles('노트북 비밀번호 변경'))[0]).toBe('password.md')
  expect((await titles('submit a hotel receipt'))[0]).toBe('출장.md')
  expect(await titles('volcano')).toEqual([])
})
