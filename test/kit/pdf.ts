import { deflateSync } from 'node:zlib'

/** A page that these drawing commands make. */
export const pageOf = (...commands) => {
  const content = commands.flat(Infinity).join('\n')
  return { stream: `<< /Length ${content.length} >>\nstream\n${content}\nendstream` }
}

/** Positions are in points from the top left corner. */
export const textAt = (x, y, text, { size = 10, bold = false, mode = 0 } = {}) =>
  `BT /F${bold ? 2 : 1} ${size} Tf ${mode} Tr ${x} ${792 - y} Td (${text.replace(/[()\\]/g, '\\$&')}) Tj ET`
export const ruleAt = (x0, y0, x1, y1) => `${x0} ${792 - y0} m ${x1} ${792 - y1} l S`

/** A grey picture that fills the page. */
export const PAGE_IMAGE = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID EE> EI Q'
export const SCANNED_PAGE = pageOf(PAGE_IMAGE)

const streamOf = (text) => pageOf(`BT /F1 10 Tf 12 TL 40 760 Td ${text.replace(/.+/g, "($&) '")} ET`).stream

/** A plain PDF. A page is its lines of text, or `{ stream }`, its whole content object, with any more `entries`. */
export function pdfOf(pages, { title = '', trailer = '' } = {}) {
  const kids = pages.map((_, index) => `${5 + index * 2} 0 R`).join(' ')
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Title (${title}) >>`,
    ...pages.flatMap((page, index) => {
      const bold = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>'
      const resources = `/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R /F2 ${bold} >> >>`
      return [
        `<< /Type /Page /Parent 2 0 R ${resources} ${page.entries ?? ''} /Contents ${6 + index * 2} 0 R >>`,
        page.stream ?? streamOf(page),
      ]
    }),
  ]
  let file = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`
    file += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF`
  return Buffer.from(file + table + end, 'latin1')
}

export async function markdownOf(pdf) {
  const { read } = await import('../../src/retrieval/readers/read-pdf.ts')
  return (await read(pdf, {})).sections.map(({ text }) => text).join('\n\n')
}

/** A page that has only a picture of this line of text. */
export async function scanOf(text, { sideways = false } = {}) {
  const { withDocument } = await import('../../src/retrieval/readers/pdf/document.ts')
  const source = pdfOf([pageOf(sideways ? '0 1 -1 0 800 0 cm' : '', textAt(40, 300, text, { size: 14 }))])
  const image = await withDocument(source, async (pdf) => pdf.render(1, 150, Infinity))
  const [header, width, height] = /^P5\n(\d+) (\d+)\n255\n/.exec(image.toString('latin1', 0, 30))
  const pixels = deflateSync(image.subarray(header.length)).toString('hex')
  return pageOf(`612 0 0 792 0 0 cm BI /W ${width} /H ${height} /CS /G /BPC 8 /F [/AHx /Fl] ID ${pixels}> EI`)
}
