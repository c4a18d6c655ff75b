import AdmZip from 'adm-zip'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  compoundFileOf,
  docxOf,
  pptxOf,
  readBytes,
  sampleFile,
  wordParagraph,
  xlsxOf,
  zipOf,
} from '../../../test/kit/office-files.ts'
import { DoornoteError } from '../../core/error.ts'
import { MIN_UNPACK_LIMIT } from './containers/unpack-limit.ts'
import { detectKind } from './file-types.ts'

const TABLE = '| City | Rate |\n| --- | --- |\n| Busan | 90 |'
const SHEET = {
  text: '## Sheet: 실적\n\n| Row | 지역 | 비율 | 날짜 | 합계 |\n| --- | --- | --- | --- | --- |\n| 2 | 부산 | 15.3% | 2026-03-15 | 2,400 |\n| 4 | 대구 | 50.0% |  | 없음 |',
  unread: ['the hidden sheet "Old"', '1 hidden row'],
}
const SLIDES = {
  text: `## Slide 1: Plan 10<sup>4</sup> m\n\n## Slide 3: 예산\n\n${TABLE}\n\nNotes: Mention the walrus.`,
  unread: ['slide 2, which is hidden'],
}
const TEXT = {
  text: `# 출장비\n\n1. Rent\n\nBy transfer.\n\n2. Cat\n\n10<sup>4</sup>\n\n${TABLE}`,
  unread: ['hidden text'],
}
const SAMPLES = [
  ['sheet.xls', SHEET],
  ['sheet.ods', SHEET],
  ['slides.ppt', SLIDES],
  ['slides.odp', SLIDES],
  ['text.odt', TEXT],
  ['text.doc', TEXT],
  ['text.rtf', TEXT],
]

const epubOf = (entries = {}) =>
  zipOf({
    'META-INF/container.xml': '<container><rootfile full-path="b/book.opf"/></container>',
    'b/book.opf': `<package><metadata><dc:title>Tales</dc:title></metadata><manifest><item id="b" href="b.xhtml"/>
      <item id="a" href="%EA%B0%80.xhtml"/></manifest><spine><itemref idref="a"/><itemref idref="b"/></spine></package>`,
    'b/b.xhtml': '<html><body><p>End.</p></body></html>',
    'b/가.xhtml': '<html><head><title/></head><body><h1>One</h1></body></html>',
    ...entries,
  })

test.each(SAMPLES)('%s is known and read under a wrong name', async (name, expected) => {
  expect(await readBytes(sampleFile(name), 'a.pdf')).toMatchObject({ kind: name.split('.')[1], ...expected })
})

test('a book is read in the order of its spine', async () => {
  expect(await readBytes(epubOf())).toMatchObject({ kind: 'epub', title: 'Tales', text: '# One\n\nEnd.' })
})

test.each([
  [
    'RSS',
    `<?xml version="1.0"?><!-- a --><rss version="2.0"><channel><title>News</title><item><title>R&amp;D</title>
    <link>https://example.com/a</link><pubDate>Friday</pubDate><description>Up by</description>
    <content:encoded><![CDATA[<p>Up by <a href="b">3%</a></p><script>x</script>]]></content:encoded></item></channel></rss>`,
  ],
  [
    'Atom',
    `<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><title type="html">R&amp;amp;D</title>
    <link rel="edit" href="/e"/><link href="/a"/><updated>Friday</updated>
    <content type="xhtml"><div><p>Up by <a href="b">3%</a></p></div></content></entry></feed>`,
  ],
])('%s gives each entry with its date and link', async (_, feed) => {
  expect(await readBytes(feed)).toMatchObject({
    kind: 'feed',
    text: '# News\n\n## R&D\n\nFriday · [Link](https://example.com/a)\n\nUp by [3%](https://example.com/b)',
  })
})

test.each([
  ['<table><tr><td>1', 'a.xls', undefined, 'html'],
  ['a\tb\n1\t2', 'a.xls', undefined, 'csv'],
  ['a,b\n1,2', '/get', 'application/vnd.ms-excel', 'csv'],
  ['a,b', '/a.csv', 'text/plain', 'csv'],
  ['{\\rtf1 a}', 'a.doc', undefined, 'rtf'],
  ['<!DOCTYPE html><p>a', 'a.txt', undefined, 'html'],
  ['<rss version="2.0">', '/feed', 'text/html', 'feed'],
  ['-----BEGIN KEY', 'id_rsa', undefined, undefined],
])('%j named %s and sent as %s is %s', (content, path, type, kind) => {
  expect(detectKind(Buffer.from(content), path, type)).toBe(kind)
})

test.each([
  ['an Office password', compoundFileOf({ EncryptedPackage: 'x' }), 'password'],
  [
    'Office rights management',
    compoundFileOf({ EncryptedPackage: 'x', 'DataSpaces/DRMEncryptedTransform': 'x' }),
    'DRM',
  ],
  [
    'an OpenDocument password',
    zipOf({ 'content.xml': 'x', 'META-INF/manifest.xml': '<m><m:encryption-data/></m>' }),
    'password',
  ],
  ['DRM in a book', epubOf({ 'META-INF/encryption.xml': '<e><CipherReference URI="b/b.xhtml"/></e>' }), 'DRM'],
  ['DRM around the file', Buffer.from('\x9b DRMONE  This Document is encrypted', 'latin1'), 'locked by DRM ('],
  ['the format of Hangul 97', 'HWP Document File V3.00 \x1a', 'Hangul 97'],
  ['no document in its zip', zipOf({ 'a.txt': 'x' }), 'zip archive'],
  ['its end missing', docxOf('').subarray(0, 200), 'damaged'],
  ['endless nesting', docxOf('<w:sdt>'.repeat(1000)), 'nested over'],
])('a file with %s is refused with that cause', async (_, content, cause) => {
  await expect(readBytes(content)).rejects.toThrow(cause)
})

const ZIPS = [
  docxOf(wordParagraph('a')),
  pptxOf([{ title: 'a', notes: 'b' }]),
  xlsxOf([{ name: 'a', rows: [['a', 1]] }]),
  zipOf({ 'Contents/section0.xml': '<s><p><run><t>a</t></run></p></s>' }),
  epubOf(),
  ...['text.odt', 'sheet.ods', 'slides.odp'].map(sampleFile),
]

test('a zip bomb is refused in each kind, also where it declares a false size', async () => {
  const bomb = Buffer.alloc(MIN_UNPACK_LIMIT + 1, ' ')
  for (const bytes of ZIPS) {
    const zip = new AdmZip(bytes)
    zip.addFile('filler.xml', bomb)
    await expect(readBytes(zip.toBuffer())).rejects.toThrow('unpacks to over 32 MB')
  }
  const lying = zipOf({ 'word/document.xml': bomb })
  lying.writeUInt32LE(100, lying.lastIndexOf('PK\x01\x02') + 24)
  await expect(readBytes(lying)).rejects.toThrow('unpacks to more than')
}, 60_000)

test('a file with damaged bytes is read, or refused with a message', async () => {
  const files = [...ZIPS, ...SAMPLES.map(([name]) => sampleFile(name))]
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 20 })
  await fc.assert(
    fc.asyncProperty(fc.nat(files.length - 1), changes, async (which, changes) => {
      const bytes = Buffer.from(files[which])
      for (const [at, value] of changes) bytes[8 + (at % (bytes.length - 8))] = value
      await readBytes(bytes).catch((error) => expect(error).toBeInstanceOf(DoornoteError))
    }),
    { seed: 1, numRuns: 150 },
  )
}, 60_000)

test.each([
  ['README.md', '<div align="center">Logo</div>\n\n# Tides', 'markdown'],
  ['notes.txt', '<p> starts a paragraph', 'text'],
  ['page.html', '<section>Tides</section>', 'html'],
  ['README.md', '<!doctype html><title>Log in</title>', 'html'],
])('under a generic content type, %s that holds %j is %s', (name, text, kind) => {
  expect(detectKind(Buffer.from(text), name, 'application/octet-stream')).toBe(kind)
})
