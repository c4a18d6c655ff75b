import fc from 'fast-check'
import { expect, test } from 'vitest'
import { docxOf, readBytes, relationships, wordParagraph, wordRun } from '../../../../test/kit/office-files.ts'
import { readAs } from '../read-as.ts'

const p = (...runs) => `<w:p>${runs.join('')}</w:p>`
const textOf = async (body, entries = {}) => (await readBytes(docxOf(body, entries))).text
const item = (text, list, level = 0, mark = '') =>
  p(
    `<w:pPr><w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>${mark}</w:pPr>`,
    text && wordRun(text),
  )
const level = ([format, template, start = 1], at) =>
  `<w:lvl w:ilvl="${at}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${template}"/></w:lvl>`
const RESTART = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
/** Lists 1 and 2 count on from each other, and list 3 starts again. */
const numbering = (...levels) => ({
  'word/numbering.xml': `<w:numbering><w:abstractNum w:abstractNumId="0">${levels.map(level).join('')}</w:abstractNum>${[
    1, 2, 3,
  ]
    .map((id) => `<w:num w:numId="${id}"><w:abstractNumId w:val="0"/>${id === 3 ? RESTART : ''}</w:num>`)
    .join('')}</w:numbering>`,
})

test('clauses count on across the paragraphs between them, and start again where the file says so', async () => {
  const body = item('Rent', 1) + wordParagraph('By transfer.') + item('Garden', 1) + item('Cat', 2) + item('New', 3)
  expect(await textOf(body, numbering(['decimal', '%1.']))).toBe(
    '1. Rent\n\nBy transfer.\n\n2. Garden\n\n3. Cat\n\n1. New',
  )
})

test('Korean articles keep their numbers at each level', async () => {
  const body = [0, 1, 1, 2, 2, 0, 1].map((depth) => item('글', 1, depth)).join('')
  const text = await textOf(
    body,
    numbering(['decimal', '제%1조', 3], ['decimalEnclosedCircle', '%2'], ['ganada', '%3.']),
  )
  expect(text.split(/ 글\s*/)).toEqual(['제3조', '①', '②', '가.', '나.', '제4조', '①', ''])
})

test.each([
  ['chosung', 3, 'ㄷ'],
  ['ganada', 15, '가'],
  ['koreanCounting', 21, '이십일'],
  ['koreanDigital', 10, '일영'],
  ['koreanDigital2', 12, '一二'],
  ['koreanLegal', 12, '열둘'],
  ['upperRoman', 14, 'XIV'],
  ['lowerLetter', 28, 'bb'],
  ['decimalEnclosedCircle', 21, '21'],
])('the format %s shows %i as %s', async (format, start, label) => {
  expect(await textOf(item('x', 1), numbering([format, '%1', start]))).toBe(`${label} x`)
})

test('a heading takes its number from its style', async () => {
  const style =
    '<w:style w:styleId="1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
  const entries = { ...numbering(['decimal', '제%1장']), 'word/styles.xml': `<w:styles>${style}</w:styles>` }
  expect(await textOf(wordParagraph('총칙', '1') + wordParagraph('복무', '1'), entries)).toBe(
    '# 제1장 총칙\n\n# 제2장 복무',
  )
})

test('an equation keeps its structure, and a power stays raised', async () => {
  const m = (text) => `<m:r><m:t>${text}</m:t></m:r>`
  const power = `<m:sSup><m:e>${m('r')}</m:e><m:sup>${m(2)}</m:sup></m:sSup>`
  const math = `<m:oMath>${m('P=')}<m:f><m:num>${m('1.75')}</m:num><m:den>${power}</m:den></m:f></m:oMath>`
  const body = p(math, wordRun(' of 10'), wordRun('4', '<w:vertAlign w:val="superscript"/>'))
  expect(await textOf(body)).toBe('$P=\\frac{1.75}{r^{2}}$ of 10<sup>4</sup>')
})

test('a field gives its result and never its instruction', async () => {
  const mark = (type, data = '') => `<w:r><w:fldChar w:fldCharType="${type}">${data}</w:fldChar></w:r>`
  const field = (instruction, result) => mark('begin') + instruction + mark('separate') + wordRun(result) + mark('end')
  const code = '<w:r><w:instrText>IF </w:instrText></w:r>'
  const box = mark('begin', '<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>') + mark('end')
  const simple = `<w:fldSimple w:instr="DOCPROPERTY Fee">${wordRun('340')}</w:fldSimple>`
  const body = p(wordRun('The fee is '), simple, wordRun(' '), field(code + field(code, 'inner'), 'dollars '), box)
  expect(await textOf(body)).toBe('The fee is 340 dollars ☒')
})

test('hidden text is left out and named, whether a run or its style hides it', async () => {
  const styles =
    '<w:styles><w:style w:styleId="S"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:styleId="T"><w:basedOn w:val="S"/></w:style></w:styles>'
  const runs = [
    wordRun('a', '<w:vanish/>'),
    wordRun('b', '<w:rStyle w:val="T"/>'),
    wordRun('Seen', '<w:rStyle w:val="T"/><w:vanish w:val="0"/>'),
  ]
  const file = await readBytes(docxOf(p(...runs) + wordParagraph('c', 'S'), { 'word/styles.xml': styles }))
  expect(file).toMatchObject({ text: 'Seen', unread: ['hidden text'] })
})

test('tracked changes read as accepted, and a deleted clause takes no number', async () => {
  const changed = p(
    wordRun('Pay '),
    '<w:del><w:r><w:delText>10</w:delText></w:r></w:del>',
    `<w:ins>${wordRun('20')}</w:ins>`,
    `<w:moveFrom>${wordRun('old')}</w:moveFrom>`,
  )
  const body = changed + item('A', 1) + item('', 1, 0, '<w:rPr><w:del/></w:rPr>') + item('B', 1)
  expect(await textOf(body, numbering(['decimal', '%1.']))).toBe('Pay 20\n\n1. A\n\n2. B')
})

test('footnotes, links, text boxes and page headers are read once, and pictures and comments are named', async () => {
  const box = `<w:txbxContent>${wordParagraph('Boxed')}</w:txbxContent>`
  const body = p(
    wordRun('480'),
    '<w:r><w:footnoteReference w:id="7"/><w:commentReference/><w:drawing><pic:pic/></w:drawing></w:r>',
    `<w:hyperlink r:id="l">${wordRun(' site')}</w:hyperlink>`,
    `<w:r><mc:AlternateContent><mc:Choice><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>`,
  )
  const entries = {
    'word/_rels/document.xml.rels': relationships(
      ['l', 'hyperlink', 'https://example.com/'],
      ['h', 'header', 'h.xml'],
      ['f', 'footer', 'h.xml'],
    ),
    'word/h.xml': `<w:hdr>${wordParagraph('Draft')}</w:hdr>`,
    'word/footnotes.xml': `<w:footnotes><w:footnote w:id="7">${wordParagraph('Net.')}</w:footnote></w:footnotes>`,
  }
  expect(await readBytes(docxOf(body, entries))).toMatchObject({
    text: 'Draft\n\n480[^1][ site](https://example.com/)\n\n[^1]: Net.\n\nBoxed',
    unread: ['1 comment', '1 picture'],
  })
})

test('empty and merged cells keep each value under its header', async () => {
  const cell = (text, properties = '') => `<w:tc><w:tcPr>${properties}</w:tcPr>${wordParagraph(text)}</w:tc>`
  const rows = [
    cell('City') + cell('In') + cell('Out'),
    cell('Busan', '<w:vMerge w:val="restart"/>') + cell('') + cell('a|b'),
    cell('', '<w:vMerge/>') + cell('9') + cell(''),
    cell('Sum', '<w:gridSpan w:val="2"/>') + cell('7'),
  ]
  expect(await textOf(`<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`)).toBe(
    '| City | In | Out |\n| --- | --- | --- |\n| Busan |  | a\\|b |\n| Busan | 9 |  |\n| Sum |  | 7 |',
  )
})

test('text reads the same wherever the editor splits its runs', async () => {
  const letters = fc.array(fc.constantFrom('가', 'a', '_', '*', ' ', '1', '.', '&amp;', '&lt;', '#'), { maxLength: 30 })
  await fc.assert(
    fc.asyncProperty(letters, async (parts) => {
      expect(await textOf(p(...parts.map((part) => wordRun(part))))).toBe(await textOf(wordParagraph(parts.join(''))))
    }),
    { seed: 1, numRuns: 50 },
  )
})

test('white text is hidden on bare paper, and read where a colour may be behind it', async () => {
  const white = (more = '') => `<w:r><w:rPr><w:color w:val="FFFFFF"/>${more}</w:rPr><w:t>white</w:t></w:r>`
  expect(await readBytes(docxOf(p(wordRun('Fee'), white())))).toMatchObject({ text: 'Fee', unread: ['hidden text'] })
  expect(await textOf(p(white('<w:shd w:fill="000080"/>')))).toBe('white')
  expect(await textOf(p('<w:pPr><w:shd w:fill="000080"/></w:pPr>', white()))).toBe('white')
  expect(
    await textOf(`<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:fill="000080"/></w:tcPr>${p(white())}</w:tc></w:tr></w:tbl>`),
  ).toBe('white')
  expect(await textOf(p('<w:r><w:drawing><wp:anchor/></w:drawing></w:r>', white()))).toBe('white')
})

test('a file with no title takes its opening heading, or else its name', async () => {
  const titleOf = async (body) =>
    (await readAs('zip', docxOf(body), { url: 'https://example.com/%EA%B3%84%EC%95%BD.docx?v=1' })).title
  expect(await titleOf(p('<w:pPr><w:pStyle w:val="Title"/></w:pPr>', wordRun('Lease')))).toBe('Lease')
  expect(await titleOf(wordParagraph('Dear tenant'))).toBe('계약.docx')
})
