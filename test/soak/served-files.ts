import { shell } from '../kit/apps.ts'
import { hwpOf, hwpxOf, p, paragraph, t } from '../kit/hangul-files.ts'
import { docxOf, pptxOf, wordParagraph, wordRun, xlsxOf } from '../kit/office-files.ts'
import { pageOf, pdfOf, textAt } from '../kit/pdf.ts'

export const HIDDEN = 'unseen words'

/** For each extension, a file that shows `text`. Some hide `HIDDEN` too. */
export const FILES = {
  pdf: (text) => pdfOf([pageOf(textAt(40, 100, text), textAt(40, 200, HIDDEN, { mode: 3 }))]),
  docx: (text) => docxOf(`${wordParagraph(text)}<w:p>${wordRun(HIDDEN, '<w:color w:val="FFFFFF"/>')}</w:p>`),
  pptx: (text) => pptxOf([{ body: text }, { body: HIDDEN, hidden: true }]),
  xlsx: (text) => xlsxOf([{ name: 'Tides', rows: [[text], [HIDDEN]], hiddenRows: [2] }]),
  rtf: (text) => Buffer.from(String.raw`{\rtf1{\v ${HIDDEN}}${text}\par}`),
  hwp: (text) => hwpOf([paragraph('물때표'), paragraph(text)]),
  hwpx: (text) => hwpxOf(p(t('물때표')) + p(t(text))),
}

export const sentenceOf = (mark, receipt) => `The table of ${mark} is number ${receipt} and ends here.`
export const holdsSentence = (text, mark) =>
  new RegExp(sentenceOf(mark, 'xv[a-j]+xv')).test(text) && !text.includes(HIDDEN)

/** The type and body for `/file/MARK.EXTENSION`. `keep` is the percentage of its bytes that a damaged file has left. */
export function fileAt(path, sentence, keep = 100) {
  const extension = path.split('.').at(-1)
  // Only a script can put the sentence together.
  const script = `show(${JSON.stringify(sentence.split(' '))}.join(' '))`
  if (extension === 'app') return { type: 'text/html', body: shell(script) }
  const bytes = FILES[extension](sentence)
  return { type: 'application/octet-stream', body: bytes.subarray(0, Math.ceil((bytes.length * keep) / 100)) }
}
