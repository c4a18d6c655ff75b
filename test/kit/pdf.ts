function streamOf(text) {
  const commands = `BT /F1 10 Tf 12 TL 40 760 Td ${text.replace(/.+/g, "($&) '")} ET`
  return `<< /Length ${commands.length} >>\nstream\n${commands}\nendstream`
}

/** A plain PDF. A page is its lines of text, or `{ stream }`, its whole content object. */
export function pdfOf(pages, { title = '', trailer = '' } = {}) {
  const kids = pages.map((_, index) => `${5 + index * 2} 0 R`).join(' ')
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Title (${title}) >>`,
    ...pages.flatMap((page, index) => {
      const resources = '/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>'
      return [
        `<< /Type /Page /Parent 2 0 R ${resources} /Contents ${6 + index * 2} 0 R >>`,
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
