import { readFileSync, rmSync, truncateSync } from 'node:fs'
import { basename } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'
import { compoundFileOf, docxOf, wordParagraph } from '../../../test/kit/office-files.ts'
import { pdfOf, SCANNED_PAGE } from '../../../test/kit/pdf.ts'
import { sharedPath, sharedTest } from '../../../test/kit/shared.ts'
import { MIN_UNPACK_LIMIT } from '../readers/containers/unpack-limit.ts'
import { createReaderPool } from '../readers/reader-pool.ts'
import { INDEX_READER_LIMITS, MAX_FILE_BYTES } from './index-file.ts'
import { listFiles } from './manage-collections.ts'

const LEAVE = '# 휴가 규정\n\n연차는 15일이다.\nCafé staff get two more.\n'
const utf16 = Buffer.from(`\ufeff${LEAVE}`, 'utf16le')
/** `연차 규정` */
const CP949 = Buffer.from('bfacc2f720b1d4c1a4', 'hex')

test.each([
  ['a clean file', LEAVE],
  ['a BOM', `\ufeff${LEAVE}`],
  ['CRLF', LEAVE.replaceAll('\n', '\r\n')],
  ['CR', LEAVE.replaceAll('\n', '\r')],
  ['trailing spaces', LEAVE.replaceAll('\n', ' \n')],
  ['colour codes', LEAVE.replace('Café', '\x1b[32mCafé\x1b[0m')],
  ['UTF-16LE', utf16],
  ['UTF-16BE', Buffer.from(utf16).swap16()],
  ['NFD', LEAVE.normalize('NFD')],
])('%s, under an NFD name with an upper-case extension, gives the same result', async (_, content) => {
  const { index, search } = startDocuments({ ['인사/휴가 (new).MD'.normalize('NFD')]: content })
  await index('인사'.normalize('NFD'))
  expect(await search('연차는 며칠인가?'.normalize('NFD'))).toEqual([
    {
      title: '인사/휴가 (new).MD > 휴가 규정',
      url: 'doc://hr/인사/휴가%20%28new%29.MD#휴가-규정',
      snippet: '연차는 15일이다.\nCafé staff get two more.',
      collection: 'hr',
    },
  ])
})

test('inlined pictures and control characters reach no result', async () => {
  const picture = `![Map](data:image/png;base64,${'QUJD'.repeat(5000)})`
  const { index, search } = startDocuments({ 'a\n[2].md': `${picture} Office\x07` })
  await index('a\n[2].md')
  expect(await search('office')).toMatchObject([{ title: 'a\ufffd[2].md', snippet: '![Map]() Office' }])
})

test('a PDF is cited by page, empty pages counted', async () => {
  const { index, search } = startDocuments({ 'd/a.PDF': pdfOf(['Cover', '', 'Parking costs 40 dollars.']) })
  await index('d')
  expect(await search('parking')).toMatchObject([
    { title: 'd/a.PDF, page 3', url: 'doc://hr/d/a.PDF#page=3', snippet: 'Parking costs 40 dollars.' },
  ])
})

sharedTest('a Korean PDF whose font needs a character map is read', async () => {
  const { index, search } = startDocuments({ 'a.pdf': readFileSync(sharedPath('samples/korean-cmap.pdf')) })
  await index('a.pdf')
  expect((await search('a'))[0].snippet).toMatch(/[가-힣]{2}/)
})

test('a Word file is cited by heading, and keeps its tables', async () => {
  const row = (...cells) => `<w:tr>${cells.map((cell) => `<w:tc>${wordParagraph(cell)}</w:tc>`).join('')}</w:tr>`
  const table = `<w:tbl>${row('City', 'Rate')}${row('Busan', '90')}</w:tbl>`
  const body = wordParagraph('출장비', '1') + wordParagraph('R&amp;D &lt;b&gt; trips') + table
  const { index, search } = startDocuments({ 'd/trips.docx': docxOf(body) })
  await index('d')
  const [{ title, snippet }] = await search('Busan')
  expect(title).toBe('d/trips.docx > 출장비')
  expect(snippet).toMatch(/R&D \\?<b\\?> trips[\s\S]*Busan \| 90/)
})

test('an HTML file loses no text that a reader sees, and keeps none that is hidden', async () => {
  const article = '<p>Long trips need a form, signed by a manager, well before the first day of travel.</p>'.repeat(12)
  const html = `<title>Travel</title><nav><a href="x.html">alpaca</a></nav><script>secretive</script>
    <main><article><h1>Trips</h1>${article}</article></main><aside>bison</aside><div class="comments">camel</div>
    <form><p>Sign in for the dingo</p></form><footer>emu</footer><p hidden>secretive</p>`
  const { index, search, titles } = startDocuments({ 'd/a.html': html })
  await index('d')
  expect(await titles('alpaca')).toEqual(['d/a.html > Travel'])
  for (const word of ['bison', 'camel', 'dingo', 'emu']) expect((await search(word))[0].snippet).toContain(word)
  expect(await search('secretive')).toEqual([])
})

test('HTML is read in the encoding that it declares', async () => {
  const { index, search } = startDocuments({ 'a.htm': Buffer.concat([Buffer.from('<meta charset=euc-kr><p>'), CP949]) })
  await index('a.htm')
  expect(await search('연차')).toMatchObject([{ snippet: '연차 규정' }])
})

test('each unreadable file is named with its cause, and the rest are indexed', async () => {
  const { index, at } = startDocuments({
    'd/good.txt': 'Fine.',
    'd/cp949.txt': CP949,
    'd/binary.md': Buffer.from([0, 1, 2, 0, 255, 0]),
    'd/empty.md': '',
    'd/huge.txt': '',
    'd/cut.pdf': '%PDF-1.4 and no more',
    'd/scan.pdf': pdfOf([SCANNED_PAGE]),
    'd/cut.docx': 'PK\x03\x04',
    'd/locked.docx': compoundFileOf({ EncryptedPackage: 'x' }),
    'd/bomb.docx': docxOf(' '.repeat(MIN_UNPACK_LIMIT)),
    'd/movie.MP4': '\0\0',
    'named.pem': 'key',
  })
  truncateSync(at('d/huge.txt'), MAX_FILE_BYTES + 1)
  const report = await index(['d', 'named.pem'])
  expect(report).toMatchObject({ added: 1, files: 1, otherKinds: { '.mp4': 1 } })
  expect(Object.fromEntries(report.skipped.map(({ path, reason }) => [basename(path), reason]))).toEqual({
    'cp949.txt': expect.stringContaining('UTF-8'),
    'binary.md': expect.stringContaining('UTF-8'),
    'empty.md': 'It holds no text.',
    'huge.txt': expect.stringContaining('over 200 MB'),
    'cut.pdf': expect.stringContaining('damaged'),
    'scan.pdf': expect.stringContaining('scan'),
    'cut.docx': expect.stringContaining('damaged'),
    'locked.docx': expect.stringContaining('password'),
    'bomb.docx': expect.stringContaining('unpacks to over 32 MB'),
    'named.pem': expect.stringContaining('text of a kind that is not indexed'),
    'movie.MP4': 'It is of a kind that cannot be read.',
  })
}, 120_000)

test('a document is indexed by its bytes, whatever its name', async () => {
  const file = docxOf(wordParagraph('walrus'))
  const { index, titles } = startDocuments({ 'd/a': file, 'd/b.bak': file, 'd/c.hwp': file })
  await index('d')
  expect(await titles('walrus')).toEqual(['d/a', 'd/b.bak', 'd/c.hwp'])
})

test('what was left out is reported by each run, and recorded for as long as it holds', async () => {
  const partly = docxOf(`${wordParagraph('Text')}<w:p><w:r><w:drawing><pic:pic/></w:drawing></w:r></w:p>`)
  const { index, at, dataDir } = startDocuments({ 'd/a.docx': partly, 'd/b.txt': '', 'e/c.txt': 'Other.' })
  const partlyRead = [{ path: at('d/a.docx'), unread: ['1 picture'] }]
  expect(await index('d')).toMatchObject({ added: 1, partlyRead })
  expect(await index('d')).toMatchObject({ unchanged: 1, partlyRead })
  await index('e')
  const time = expect.stringMatching(/^\d{4}-.*Z$/)
  expect(await listFiles(dataDir, 'hr')).toMatchObject({
    indexed: [{ ...partlyRead[0], readAt: time, readMs: expect.any(Number) }, { unread: [] }],
    skipped: [{ path: at('d/b.txt'), reason: 'It holds no text.', triedAt: time }],
  })
  rmSync(at('d/b.txt'))
  await index('d')
  expect((await listFiles(dataDir, 'hr')).skipped).toEqual([])
})

test.each([
  [{ memoryMb: 32, seconds: 300 }, '32 MB of memory'],
  [{ memoryMb: 2048, seconds: 0.001 }, '0.001 seconds'],
])(
  'a file that needs more than %o fails alone',
  async (limits, cause) => {
    const reader = createReaderPool({ ...INDEX_READER_LIMITS, ...limits })
    onTestFinished(reader.close)
    const bytes = docxOf(wordParagraph('Word').repeat(100_000))
    await expect(reader.read({ kind: 'docx', bytes })).rejects.toThrow(cause)
    expect(await reader.read({ kind: 'text', bytes: Buffer.from('Next.') })).toMatchObject({
      sections: [{ text: 'Next.' }],
    })
  },
  120_000,
)
