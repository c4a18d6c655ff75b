import { describe, expect, test } from 'vitest'
import { CONTROL, hwpOf, hwpxOf, paragraph, record, u16, u32 } from '../../../../test/kit/hangul-files.ts'
import { docxOf, pptxOf, readBytes, relationships, sampleFile, wordRun } from '../../../../test/kit/office-files.ts'
import { TAG } from '../hangul/hwp-records.ts'

const wordsOf = async (file) => (await readBytes(file)).text.match(/[a-z]{3,}/gi)?.join(' ') ?? ''

describe.each(['doc', 'docx', 'odt', 'rtf'])('a .%s file', (kind) => {
  test('loses its white, nearly white, tiny and blacked-out text in every part, and says so', async () => {
    const file = sampleFile(`white.${kind}`)
    expect(await wordsOf(file)).toBe('header one two three note grey highlighted outlined shaded plain cell end')
    expect((await readBytes(file)).unread).toEqual(['hidden text'])
  })

  test.each(['cell', 'page', 'shape'])('keeps white text on a dark %s', async (behind) => {
    expect(await wordsOf(sampleFile(`white-${behind}.${kind}`))).toContain('white')
  })
})

test.each(['odp', 'ppt', 'pptx'])('a .%s file loses text in the colour of its slide, and no other', async (kind) => {
  const words = await wordsOf(sampleFile(`white.${kind}`))
  expect(words.replaceAll('Slide ', '')).toBe('one two slide master band shape box')
})

describe('a Word file', () => {
  const white = wordRun('white', '<w:color w:val="FFFFFF"/>')
  const withStyles = (body, styles) => docxOf(body, { 'word/styles.xml': `<w:styles>${styles}</w:styles>` })

  test('keeps white text in a table whose style may shade it', async () => {
    const table = `<w:tbl><w:tblPr><w:tblStyle w:val="T"/></w:tblPr><w:tr><w:tc><w:p>${white}</w:p></w:tc></w:tr></w:tbl>`
    const style =
      '<w:style w:styleId="T"><w:tblStylePr><w:tcPr><w:shd w:fill="000080"/></w:tcPr></w:tblStylePr></w:style>'
    expect(await wordsOf(withStyles(table, style))).toBe('white')
  })

  test.each([
    '<w:style w:type="paragraph" w:default="1" w:styleId="a"><w:rPr><w:color w:val="FFFFFF"/></w:rPr></w:style>',
    '<w:docDefaults><w:rPrDefault><w:rPr><w:color w:val="FFFFFF"/></w:rPr></w:rPrDefault></w:docDefaults>',
  ])('loses text that is white by default (%#)', async (styles) => {
    const body = `<w:p>${wordRun('white')}${wordRun('black', '<w:color w:val="auto"/>')}</w:p>`
    expect(await wordsOf(withStyles(body, styles))).toBe('black')
  })

  test('keeps the picture of a white run, and loses a hidden text box', async () => {
    const picture =
      '<w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:drawing><wp:inline><wp:docPr descr="map"/><pic:pic/></wp:inline></w:drawing></w:r>'
    const box = `<w:r><w:drawing><wp:inline><wp:docPr hidden="1"/><w:txbxContent><w:p>${wordRun('box')}</w:p></w:txbxContent></wp:inline></w:drawing></w:r>`
    expect(await wordsOf(docxOf(`<w:p>${picture}${box}</w:p>`))).toBe('map')
  })
})

describe('a slide', () => {
  const at = (top) => `<a:xfrm><a:off x="0" y="${top}"/><a:ext cx="99" cy="99"/></a:xfrm>`
  const solid = (color) => `<a:solidFill>${color}</a:solidFill>`
  const PAPER = solid('<a:schemeClr val="bg1"/>')
  const box = (look) =>
    `<p:sp><p:spPr>${at(0)}</p:spPr><p:txBody><a:p><a:r><a:rPr>${look}</a:rPr><a:t>text</a:t></a:r></a:p></p:txBody></p:sp>`
  const picture = (top) => `<p:pic><p:spPr>${at(top)}</p:spPr></p:pic>`
  const theme = {
    'ppt/slides/layout.xml': '<p:sldLayout/>',
    'ppt/slides/_rels/layout.xml.rels': relationships(['m', 'slideMaster', 'master.xml']),
    'ppt/slides/master.xml':
      '<p:sldMaster><p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg></p:cSld><p:clrMap bg1="lt1"/></p:sldMaster>',
    'ppt/slides/_rels/master.xml.rels': relationships(['t', 'theme', 'theme.xml']),
    'ppt/slides/theme.xml': `<a:theme><a:clrScheme><a:lt1><a:sysClr lastClr="FFFFFF"/></a:lt1></a:clrScheme><a:bgFillStyleLst>${solid('<a:schemeClr val="phClr"/>')}</a:bgFillStyleLst></a:theme>`,
  }

  test.each([
    ["the theme's background colour", box(PAPER), false],
    ['that colour, beside a picture', picture(500) + box(PAPER), false],
    ['no fill', box('<a:noFill/>'), false],
    ['a transparent colour', box(solid('<a:srgbClr val="000000"><a:alpha val="0"/></a:srgbClr>')), false],
    ['that colour, on a picture', picture(50) + box(PAPER), true],
    ['that colour, darkened', box(solid('<a:schemeClr val="bg1"><a:lumMod val="50000"/></a:schemeClr>')), true],
    ['that colour, as a link', box(`${PAPER}<a:hlinkClick/>`), true],
    ['no fill, and an outline', box(`<a:ln>${solid('<a:srgbClr val="000000"/>')}</a:ln><a:noFill/>`), true],
  ])('with text in %s', async (_, shapes, isRead) => {
    const file = pptxOf([{ shapes, links: [['l', 'slideLayout', 'layout.xml']] }], theme)
    expect((await wordsOf(file)).includes('text')).toBe(isRead)
  })

  test('keeps white text where its background is not known', async () => {
    expect(await wordsOf(pptxOf([{ shapes: box(solid('<a:srgbClr val="FFFFFF"/>')) }]))).toContain('text')
  })
})

// Border fill 1 is empty, 2 is dark blue and 3 is a picture.
describe.each([
  ['on paper', {}, false],
  ['in a plain cell', { cell: 1 }, false],
  ['beside a picture in the line', { picture: 'inline' }, false],
  ['that is black and of one point', { color: 0, size: 100 }, false],
  ['that is black', { color: 0 }, true],
  ['in a dark cell', { cell: 2 }, true],
  ['in a cell with a picture', { cell: 3 }, true],
  ['in a dark table', { cell: 1, table: 2 }, true],
  ['on a dark page', { page: 2 }, true],
  ['in a dark paragraph', { paragraph: 2 }, true],
  ['with a dark shade', { shade: 0x80 }, true],
  ['near a floating picture', { picture: 'floating' }, true],
])('Hangul text %s', (_, given, isRead) => {
  const { color = 0xffffff, size = 1000, shade, cell, table = 1, page = 1, picture } = given
  const expected = isRead ? 'text' : ''
  const isInline = Number(picture === 'inline')

  test('in HWP', async () => {
    const fill = (...values) => record(TAG.BORDER_FILL, [Buffer.alloc(32), u32(...values)])
    const docInfo = [
      ...[fill(0), fill(1, 0x800000, 0, -1), fill(2)],
      record(TAG.CHAR_SHAPE, [Buffer.alloc(42), u32(size, 0), u16(0), u32(color, 0, shade ?? -1, 0), u16(1)]),
      record(TAG.PARA_SHAPE, [Buffer.alloc(32), u16(given.paragraph ?? 1)]),
    ]
    const control = (id, flags, ...children) =>
      paragraph(CONTROL, [record(TAG.CTRL_HEADER, [Buffer.from(id).reverse(), u32(flags, 0, 0, 0)], ...children)])
    const text = paragraph('text', [record(TAG.PARA_CHAR_SHAPE, [u32(0, 0)])])
    const grid = record(TAG.TABLE, [u32(0), u16(1, 1, 0, 0, 0, 0, 0, 1, table, 0)])
    const body = [
      control('secd', 0, record(TAG.PAGE_BORDER_FILL, [Buffer.alloc(12), u16(page)])),
      cell ? control('tbl ', 1, grid, record(TAG.LIST_HEADER, [Buffer.alloc(32), u16(cell)]), text) : text,
      ...(picture ? [control('gso ', isInline, record(TAG.PICTURE, []))] : []),
    ]
    expect(await wordsOf(hwpOf(body, { docInfo }))).toBe(expected)
  })

  test('in HWPX', async () => {
    const hex = (value) => `#${value.toString(16).padStart(6, '0')}`
    const brushes = ['<hc:winBrush faceColor="none"/>', '<hc:winBrush faceColor="#000080"/>', '<hc:imgBrush/>']
    const header = `<hh:head>
      ${brushes.map((brush, at) => `<hh:borderFill id="${at + 1}"><hc:fillBrush>${brush}</hc:fillBrush></hh:borderFill>`).join('')}
      <hh:charPr id="0" height="${size}" textColor="${hex(color)}" shadeColor="${shade ? hex(shade) : 'none'}" borderFillIDRef="1"/>
      <hh:paraPr id="0"><hh:border borderFillIDRef="${given.paragraph ?? 1}"/></hh:paraPr></hh:head>`
    const p = (content) => `<hp:p paraPrIDRef="0"><hp:run charPrIDRef="0">${content}</hp:run></hp:p>`
    const text = p('<hp:t>text</hp:t>')
    const body = [
      p(`<hp:secPr><hp:pageBorderFill borderFillIDRef="${page}"/></hp:secPr>`),
      cell
        ? p(
            `<hp:tbl borderFillIDRef="${table}"><hp:tr><hp:tc borderFillIDRef="${cell}">${text}</hp:tc></hp:tr></hp:tbl>`,
          )
        : text,
      picture ? p(`<hp:pic><hp:pos treatAsChar="${isInline}"/></hp:pic>`) : '',
    ]
    expect(await wordsOf(hwpxOf(body.join(''), { 'Contents/header.xml': header }))).toBe(expected)
  })
})
