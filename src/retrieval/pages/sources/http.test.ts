import { readFileSync } from 'node:fs'
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { answers, article, refusal, sends, site, startFetcher } from '../../../../test/kit/fetching.ts'
import { docxOf, wordParagraph } from '../../../../test/kit/office-files.ts'
import { pdfOf, SCANNED_PAGE } from '../../../../test/kit/pdf.ts'
import { sharedPath, sharedTest } from '../../../../test/kit/shared.ts'
import { decodeText } from '../../readers/decode-text.ts'
import { read as readPdf } from '../../readers/read-pdf.ts'
import { createReaderPool } from '../../readers/reader-pool.ts'
import { FETCH_READER_LIMITS } from '../url-loader.ts'
import { MAX_BINARY_BYTES, MAX_PAGE_BYTES, PDF_LIMITS } from './http.ts'

const read = async (route, path = '/page') => startFetcher()((await site({ [path]: route })).url + path)
const latin1 = (text) => Buffer.from(text, 'latin1')

const KOREAN = '똠방각하 뷁'
const KOREAN_CP949 = '\x8c\x63\xb9\xe6\xb0\xa2\xc7\xcf \x94\xee'
const cp949Page = (head = '') => latin1(head + article(KOREAN_CP949))

test.each([
  ['the header', cp949Page(), 'text/html; charset=EUC-KR'],
  ['the header, as MS949', cp949Page(), 'text/html;charset="MS949"'],
  ['meta', cp949Page('<meta charset="euc-kr">'), 'text/html'],
  ['a late meta', cp949Page(`<!--${' '.repeat(5000)}--><meta charset=ks_c_5601-1987>`), 'text/html'],
  ['meta, as CP949', cp949Page('<meta http-equiv="content-type" content="text/html; charset=cp949">'), 'text/html'],
  ['a UTF-16 BOM', Buffer.from(`\uFEFF${article(KOREAN)}`, 'utf16le'), 'text/html'],
  ['nothing, being UTF-8', article(KOREAN), 'text/html'],
  ['a wrong header, being UTF-8', article(KOREAN), 'text/html; charset=ISO-8859-1'],
])('B40: a Korean page is read with its charset in %s', async (_, body, type) => {
  expect((await read(sends(body, type))).content).toContain(KOREAN)
})

test.each(['text/html', 'text/plain'])('B40: CP949 sent as %s, with no charset, is read', async (type) => {
  const page = latin1(article(`${KOREAN_CP949} ${'\xbf\xac\xc2\xf7\xb4\xc2 \xc0\xcc\xb4\xd9 '.repeat(4)}`))
  expect((await read(sends(page, type))).content).toContain(`${KOREAN} 연차는 이다`)
})

test('a download is known by the name in its header', async () => {
  const headers = { 'content-disposition': 'attachment; filename="a.csv"' }
  expect(await read(sends('a,b\n1,2', 'application/octet-stream', headers))).toMatchObject({ kind: 'csv' })
})

test.each(['text/html; charset=utf-8', 'text/html; charset=iso-2022-kr'])(
  'B40: CP949 sent as %s is refused, not garbled',
  async (type) => {
    await expect(read(sends(cp949Page(), type))).rejects.toMatchObject(refusal('page_unreadable', /character encoding/))
  },
)

test('a stray byte does not cost the page', async () => {
  expect((await read(sends(latin1(`<!-- \xa9 -->${article('Plain.')}`)))).content).toContain('Plain.')
  expect(
    await decodeText(Buffer.concat([Buffer.from(KOREAN.repeat(9)), latin1('\xea')]), { charset: 'utf-8' }),
  ).toContain(KOREAN)
})

test('bytes are decoded by their BOM or label', async () => {
  expect(await decodeText(Buffer.from('\uFEFF글'))).toBe('글')
  expect(await decodeText(Buffer.from('\uFEFF글', 'utf16le').swap16())).toBe('글')
  expect(await decodeText(latin1('\x93\x80\x94'), { charset: 'iso-8859-1' })).toBe('“€”')
})

test('B39 and B42: a hidden body is read, and hidden asides are not', async () => {
  const streamed = `<body><p>Loading…</p><div hidden id="S:0">${article('The whole story. '.repeat(20))}</div></body>`
  expect((await read(streamed)).content).toContain('The whole story.')
  const styles = ['display:none', 'font-size:0', 'position:absolute;left:-9999px']
  const { content } = await read(
    article(`Seen. ${styles.map((style) => `<span style="${style}">PLANTED</span>`).join('')}`),
  )
  expect(content).toContain('Seen.')
  expect(content).not.toContain('PLANTED')
})

test.each([
  ['application/json', '{"a": "<b>"}', 'json'],
  ['application/ld+json', '[1]', 'json'],
  ['text/plain', '<meta charset="euc-kr">\n  글', 'text'],
  ['application/xml', '<a/>', 'text'],
  ['application/octet-stream', 'notes', 'text'],
  ['text/markdown', '# Title', 'markdown'],
])('%s is given as it is', async (type, content, kind) => {
  expect(await read(sends(content, type))).toMatchObject({ kind, content })
})

test('HTML with no type is known by its start', async () => {
  expect(await read(sends(article('Bare.'), ''))).toMatchObject({ kind: 'html', title: 'A page' })
})

test('Markdown is asked for, and gets its title and absolute links outside code', async () => {
  const markdown = '```sh\n# comment [a](b)\n```\n# Guide\n[next](../next "Next"), `x[0](y)`, [up](#top)\n\n[ref]: /r'
  const { url, title, content } = await read((response, { headers }) => {
    sends(markdown, headers.accept.split(',')[0])(response)
  }, '/docs/guide')
  const { origin } = new URL(url)
  expect(title).toBe('Guide')
  expect(content).toBe(markdown.replace('../next', `${origin}/next`).replace(': /r', `: ${origin}/r`))
  expect((await read(sends('---\ntitle: "안내"\n---\n# Other', 'text/plain'), '/a.md')).title).toBe('안내')
})

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('%s is decompressed, and marked as cut where it lacks its end', async (encoding, compress) => {
  const text = Array.from({ length: 30_000 }, (_, index) => index * index).join(' ')
  expect((await read(sends(compress(text), 'text/plain', { 'content-encoding': encoding }))).content).toBe(text)
  const half = await read(sends(compress(text).subarray(0, 20_000), 'text/plain', { 'content-encoding': encoding }))
  expect([text.startsWith(half.content), half.cutBy]).toEqual([true, expect.stringContaining('broke off')])
})

test('Markdown and plain text lose what a reader cannot see, and code stays whole', async () => {
  const hidden = '<!-- a\nplant --><span style="display: none">plant</span><div hidden>plant</div>\u{e0070}\u200b'
  const code =
    '`<!-- a -->`\n\n- b\n\n     ```html\n  <!-- b -->\n     ```\n\n    <p hidden>c</p>\n\n<!-- opens a comment'
  expect((await read(sends(`# A${hidden}\n\n${code}`, 'text/markdown'))).content).toBe(`# A\n\n${code}`)
  expect((await read(sends('a\u{e0070}\u202eb', 'text/plain'))).content).toBe('ab')
})

test('large headers are accepted', async () => {
  expect((await read(sends('ok', 'text/plain', { link: 'a'.repeat(40_000) }))).content).toBe('ok')
})

const challenge = '<title>Just a moment...</title><body><p>Checking your browser before accessing the site.</p></body>'
const shell = '<title>App</title><body><div id="root"></div><script src="/app.js"></script></body>'
const login = '<title>Sign in</title><form><input name="user"><input type="password"><button>Sign in</button></form>'
const locked = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (${'o'.repeat(32)}) /U (${'u'.repeat(32)}) >> /ID [(a) (a)]`

test.each([
  ['a challenge', challenge, 'page_blocked', /challenge/],
  ['a challenge header', answers(503, { 'cf-mitigated': 'challenge' }), 'page_blocked', /challenge/],
  ['a login form', login, 'page_blocked', /login/],
  ['a large script shell', shell + ' '.repeat(FETCH_READER_LIMITS.inline.html.bytes), 'page_unreadable', /JavaScript/],
  ['401', answers(401), 'page_blocked', /login \(HTTP 401/],
  ['402', answers(402), 'page_blocked', /paywall/],
  ['500', answers(500), 'page_unreachable', /HTTP 500/],
  ['a redirect to nowhere', answers(302), 'page_unreachable', /HTTP 302/],
  ['an empty reply', answers(204), 'page_unreadable', /no readable text/],
  ['an image', sends('GIF89a', 'image/gif'), 'unsupported_content_type', /image.*ocr: true/],
  ['a video', sends('\0\0\0 ftyp', 'video/mp4'), 'unsupported_content_type', /video\/mp4/],
  ['unnamed binary data', sends('\0\x01', ''), 'unsupported_content_type', /binary/],
  ['damaged gzip', sends('not gzip', 'text/html', { 'content-encoding': 'gzip' }), 'page_unreadable', /damaged/],
  ['unasked-for zstd', sends('?', 'text/html', { 'content-encoding': 'zstd' }), 'page_unreadable', /zstd/],
  ['a damaged PDF', sends('%PDF-1.4 oops', 'application/pdf'), 'page_unreadable', /PDF is damaged/],
  ['a scan', sends(pdfOf([SCANNED_PAGE]), 'application/pdf'), 'page_unreadable', /scanned.*ocr: true/],
  ['a locked PDF', sends(pdfOf(['a'], { trailer: locked }), 'application/pdf'), 'page_blocked', /password/],
  [
    'a body that breaks off',
    (response) => response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy()),
    'page_unreachable',
    /closed|length/,
  ],
])('%s is reported as that', async (_, route, code, reason) => {
  await expect(read(route)).rejects.toMatchObject(refusal(code, reason))
})

test("a site's wish to wait is passed on", async () => {
  await expect(read(answers(429, { 'retry-after': '7' }))).rejects.toMatchObject({ retryAfterSeconds: 7 })
})

test('a large page is read whole, in a worker', async () => {
  const lines = Array.from(
    { length: 5000 },
    (_, index) => `<p>Paragraph ${index} says something of its own, in a sentence.</p>`,
  )
  const html = `<article>${lines.join('')}</article>`
  expect(html.length).toBeGreaterThan(FETCH_READER_LIMITS.inline.html.characters)
  const { content, cutBy } = await read(html)
  expect(content.match(/Paragraph \d+/g)).toHaveLength(lines.length)
  expect(cutBy).toBeUndefined()
})

test('a compressed bomb is cut at the limit, between characters, and its socket closed', async () => {
  const bomb = gzipSync('가'.repeat(MAX_PAGE_BYTES / 2))
  const server = await site({
    '/': (response) =>
      response.writeHead(200, { 'content-type': 'text/plain', 'content-encoding': 'gzip' }).write(bomb),
  })
  const { content, cutBy } = await startFetcher()(server.url)
  expect(content === '가'.repeat(Math.floor(MAX_PAGE_BYTES / 3))).toBe(true)
  expect(cutBy).toMatch(/10 MB/)
  await vi.waitUntil(() => server.abandoned === 1, 20_000)
})

test('a PDF is read by its first bytes, whatever its type', async () => {
  const pdf = pdfOf(['First line\nSecond line', '', 'Last page'], { title: 'Report' })
  const content = 'First line\nSecond line\n\nLast page'
  expect(await read(sends(pdf, 'application/octet-stream'))).toMatchObject({ kind: 'pdf', title: 'Report', content })
})

sharedTest('a Korean PDF with a predefined CMap is read', async () => {
  const pdf = readFileSync(sharedPath('samples/korean-cmap.pdf'))
  expect((await read(sends(pdf, 'application/pdf'))).content).toBe('한글똠')
})

test('a long PDF is cut at its limits, and says so', async () => {
  const pages = Array.from({ length: PDF_LIMITS.maxPages + 1 }, (_, index) => `Page ${index + 1}`)
  const { content, cutBy } = await read(sends(pdfOf(pages), 'application/pdf'))
  expect(content).toMatch(/Page 500$/)
  expect(cutBy).toMatch(/500 of 501 pages/)
  const pdf = pdfOf(['one', 'two', 'three'])
  expect(await readPdf(pdf, { maxCharacters: 4 })).toMatchObject({
    sections: [{ text: 'one' }, { text: 'two' }],
    cutBy: expect.stringContaining('2 of 3'),
  })
  expect((await readPdf(pdf, {})).sections.map(({ text }) => text)).toEqual(['one', 'two', 'three'])
})

test.each([
  ['declared', (response) => response.writeHead(200, { 'content-length': MAX_BINARY_BYTES + 1 }).write('%PDF-1.4')],
  ['found', sends(gzipSync('%PDF-'.padEnd(MAX_BINARY_BYTES + 1)), '', { 'content-encoding': 'gzip' })],
])('a PDF that is %s to be too large is refused', async (_, route) => {
  await expect(read(route)).rejects.toMatchObject(refusal('page_too_large', /32 MB/))
})

test('a small PDF that inflates without end is stopped by its use of memory', async () => {
  const reader = createReaderPool({ ...FETCH_READER_LIMITS, memoryMb: 128, seconds: 120 })
  onTestFinished(() => reader.close())
  const stream = deflateSync(deflateSync(Buffer.alloc(2 ** 27, ' '), { level: 1 })).toString('latin1')
  const bomb = `<< /Filter [/FlateDecode /FlateDecode] /Length ${stream.length} >>\nstream\n${stream}\nendstream`
  const bytes = new Uint8Array(pdfOf([{ stream: bomb }]))
  const reading = reader.read({ url: 'bomb.pdf', kind: 'pdf', bytes }, new AbortController().signal)
  await expect(reading).rejects.toMatchObject(refusal('page_too_large', /128 MB of memory/))
})

const DOCX_TYPE = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document'

test.each([DOCX_TYPE, 'application/octet-stream', 'application/zip', 'text/html'])(
  'a Word file sent as %s is read as Markdown',
  async (type) => {
    const docx = docxOf(wordParagraph('출장비', '1') + wordParagraph('Trips need a form.'))
    expect(await read(sends(docx, type))).toMatchObject({ kind: 'docx', content: '# 출장비\n\nTrips need a form.' })
  },
)

test.each([
  ['damaged', sends('PK\x03\x04\0', ''), 'page_unreadable', /damaged/],
  ['replaced by a login page', sends(login, DOCX_TYPE), 'page_blocked', /login/],
  [
    'too large',
    (response) =>
      response.writeHead(200, { 'content-type': DOCX_TYPE, 'content-length': MAX_BINARY_BYTES + 1 }).write('PK'),
    'page_too_large',
    /32 MB/,
  ],
])('a Word file that is %s is refused', async (_, route, code, reason) => {
  await expect(read(route, '/a.docx')).rejects.toMatchObject(refusal(code, reason))
})
