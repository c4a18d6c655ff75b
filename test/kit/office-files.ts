import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import AdmZip from 'adm-zip'
import CFB from 'cfb'
import { escapeUTF8 } from 'entities'
import { detectKind } from '../../src/retrieval/readers/file-types.ts'
import { readAs } from '../../src/retrieval/readers/read-as.ts'

/** Reads bytes as a download that has neither a type nor a telling name. */
export async function readBytes(content, name = 'download') {
  const bytes = Buffer.from(content)
  const file = await readAs(detectKind(bytes, name, ''), bytes, { url: 'https://example.com/file' })
  return { ...file, text: file.sections.flatMap(({ text }) => text || []).join('\n\n') }
}

export function zipOf(entries) {
  const zip = new AdmZip({ noSort: true })
  for (const [name, content] of Object.entries(entries)) zip.addFile(name, Buffer.from(content))
  return zip.toBuffer()
}

export function compoundFileOf(streams) {
  const file = CFB.utils.cfb_new()
  for (const [name, content] of Object.entries(streams)) CFB.utils.cfb_add(file, name, Buffer.from(content))
  return Buffer.from(CFB.write(file, { type: 'buffer' }))
}

/** Each link is `[id, type, target]`. */
export const relationships = (...links) =>
  `<Relationships>${links
    .map(([id, type, target]) => {
      const mode = target.includes(':') ? ' TargetMode="External"' : ''
      return `<Relationship Id="${id}" Type="http://example.com/relationships/${type}" Target="${target}"${mode}/>`
    })
    .join('')}</Relationships>`

export const wordRun = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`

export const wordParagraph = (text, style = '') =>
  `<w:p>${style && `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>`}${wordRun(text)}</w:p>`

/** A Word file with `body` as its XML. */
export function docxOf(body, entries = {}) {
  // Korean Word gives its heading styles numbers for ids.
  const style = '<w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/></w:style>'
  return zipOf({
    'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
    'word/styles.xml': `<w:styles>${style}</w:styles>`,
    ...entries,
  })
}

/**
 * A workbook. A sheet is `{ name, rows, state, extra, hiddenRows }`, and a cell is a string, a number, or
 * `{ value, format, formula }`, where `format` is a pattern or the number of a built-in one.
 */
export function xlsxOf(sheets, workbookProperties = '') {
  const formats = [0]
  const cellXml = (cell, reference) => {
    if (cell === undefined) return ''
    if (typeof cell === 'string') return `<c r="${reference}" t="inlineStr"><is><t>${escapeUTF8(cell)}</t></is></c>`
    const { value, format = 0, formula } = typeof cell === 'number' ? { value: cell } : cell
    const content = (formula ? `<f>${formula}</f>` : '') + (value === undefined ? '' : `<v>${value}</v>`)
    return `<c r="${reference}" s="${formats.push(format) - 1}">${content}</c>`
  }
  const sheetXml = ({ rows, extra = '', hiddenRows = [] }) => {
    const rowXml = (cells, at) =>
      `<row r="${at + 1}" hidden="${hiddenRows.includes(at + 1)}">${cells
        .map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (at + 1)))
        .join('')}</row>`
    return `<worksheet><sheetData>${rows.map(rowXml).join('')}</sheetData>${extra}</worksheet>`
  }
  const parts = sheets.map((sheet, at) => [`xl/worksheets/${at}.xml`, sheetXml(sheet)])
  const names = sheets.map(
    ({ name, state = 'visible' }, at) => `<sheet name="${name}" state="${state}" r:id="s${at}"/>`,
  )
  const patterns = formats.map(
    (format, at) => `<numFmt numFmtId="${200 + at}" formatCode="${escapeUTF8(`${format}`)}"/>`,
  )
  const styles = formats.map((format, at) => `<xf numFmtId="${typeof format === 'number' ? format : 200 + at}"/>`)
  return zipOf({
    'xl/workbook.xml': `<workbook><workbookPr ${workbookProperties}/><sheets>${names.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships(
      ...sheets.map((_, at) => [`s${at}`, 'worksheet', `worksheets/${at}.xml`]),
    ),
    'xl/styles.xml': `<styleSheet><numFmts>${patterns.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  })
}

const shape = (type, text) =>
  text
    ? `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${type}"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`
    : ''

/** A presentation of `{ title, body, notes, hidden, shapes, links }`. Its parts are named against the order of the show. */
export function pptxOf(slides, entries = {}) {
  const nameOf = (at) => `slide${slides.length - at}.xml`
  const page = (tag, shapes, attributes = '') =>
    `<${tag} ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></${tag}>`
  const parts = slides.flatMap(({ title, body, notes, hidden, shapes = '', links = [] }, at) => [
    [
      `ppt/slides/${nameOf(at)}`,
      page('p:sld', shape('body', body) + shape('title', title) + shapes, hidden ? 'show="0"' : ''),
    ],
    [`ppt/slides/_rels/${nameOf(at)}.rels`, relationships(['n', 'notesSlide', `../notes/${at}.xml`], ...links)],
    [`ppt/notes/${at}.xml`, page('p:notes', shape('body', notes) + shape('sldNum', `${at + 1}`))],
  ])
  const ids = slides.map((_, at) => `<p:sldId r:id="s${at}" id="${256 + at}"/>`)
  return zipOf({
    'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${ids.join('')}</p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relationships(
      ...slides.map((_, at) => [`s${at}`, 'slide', `slides/${nameOf(at)}`]),
    ),
    ...Object.fromEntries(parts),
    ...entries,
  })
}

/** A file that another program wrote: LibreOffice for the documents, and Doornote 0.1.0 for the collection. */
export const sampleFile = (name) => gunzipSync(readFileSync(new URL(`../samples/files/${name}.gz`, import.meta.url)))
