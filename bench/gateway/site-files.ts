// The stand-in site's files, by kind and size. Each holds the words "minutes late".
import { shell } from '../../test/kit/apps.ts'
import { PARAGRAPHS, paragraphs } from '../../test/kit/article.ts'
import { hwpOf, hwpxOf, p, paragraph, t } from '../../test/kit/hangul-files.ts'
import { docxOf, pptxOf, wordParagraph, xlsxOf } from '../../test/kit/office-files.ts'
import { pdfOf } from '../../test/kit/pdf.ts'
import { prose, sentence } from './material.ts'

const HTML = 'text/html'
const BINARY = 'application/octet-stream'

const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n))
const english = (from: number, count: number) => times(count, (n) => sentence(2 * (from + n)))
const article = (texts: string[]) => `<title>Log</title><article>${paragraphs(texts)}</article>`
const texts = (count: number) => times(count, (n) => prose(3 * n, 3))
const row = (n: number) => [`Berth ${n}`, n % 59, { value: 45_000 + n, format: 14 }, sentence(n)]
const slide = (n: number) => ({ title: `Report ${n}`, body: prose(4 * n, 3), notes: sentence(4 * n + 3) })
const app = (count: number) => `root.innerHTML = ${JSON.stringify(`<article>${paragraphs(texts(count))}</article>`)}`

export const SITE_FILES: Record<string, [type: string, make: (size: number) => string | Buffer]> = {
  article: [HTML, (sentences) => article(times(sentences, sentence))],
  /** A report on a sea wall, in the middle of other English text. */
  english: [HTML, (count) => article(english(0, count).toSpliced(count / 2, 0, ...PARAGRAPHS))],
  app: [`${HTML}; charset=utf-8`, (count) => shell(app(count))],
  pdf: ['application/pdf', (pages) => pdfOf(times(pages, (page) => english(40 * page, 40).join('\n')))],
  docx: [BINARY, (count) => docxOf(times(count, (n) => wordParagraph(prose(3 * n, 3))).join(''))],
  xlsx: [BINARY, (rows) => xlsxOf([{ name: 'Log', rows: [['Berth', 'Delay', 'Day', 'Note'], ...times(rows, row)] }])],
  pptx: [BINARY, (slides) => pptxOf(times(slides, slide))],
  hwp: [BINARY, (count) => hwpOf(texts(count).map((text) => paragraph(text)))],
  hwpx: [BINARY, (count) => hwpxOf(times(count, (n) => p(t(prose(3 * n, 3)))).join(''))],
}
