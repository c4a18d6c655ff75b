import { TAG } from '../../src/retrieval/readers/hangul/hwp-records.ts'
import { article, PARAGRAPHS, paragraphs, sitePage } from '../../test/kit/article.ts'
import {
  CONTROL,
  cell,
  control,
  hwpOf,
  hwpxOf,
  p,
  paragraph,
  record,
  t,
  tc,
  u16,
  u32,
  wide,
  write,
} from '../../test/kit/hangul-files.ts'
import { docxOf, pptxOf, sampleFile, wordParagraph, wordRun, xlsxOf, zipOf } from '../../test/kit/office-files.ts'
import { pageOf, pdfOf, ruleAt, textAt } from '../../test/kit/pdf.ts'
import { mutateBytes, mutateCompoundFile, mutateText, mutateZip } from './mutations.ts'

const CELLS = [
  [0, 0, '구분'],
  [0, 1, '수입'],
  [1, 0, '부산', 2],
  [1, 1, '70'],
  [2, 1, '5'],
]
const ROWS = [
  ['Port', 'In', 'Out'],
  ['Busan', 70, 12],
  ['Ulsan', 5, 9],
]

const HWP_STYLES = [
  record(TAG.NUMBERING, [
    ...Array(7)
      .fill([u32(0, 0, 0), u16(4), wide('제^1조')])
      .flat(),
    u16(1),
  ]),
  record(TAG.PARA_SHAPE, [u32(2 << 23), Buffer.alloc(26), u16(1)]),
]
const HWP_BODY = write([
  paragraph(`금액${CONTROL.repeat(3)}`, [
    control('fn  ', paragraph('세전')),
    control('tbl ', record(TAG.TABLE, []), ...CELLS.flatMap((one) => cell(...one))),
    control('eqed', record(TAG.EQEDIT, [u32(0), u16(8), wide('a over b')])),
  ]),
])
function hwp(random) {
  if (random.chance(0.2)) return mutateCompoundFile(hwpOf(HWP_BODY), random)
  if (random.chance(0.7)) return hwpOf(mutateBytes(HWP_BODY, random), { docInfo: HWP_STYLES })
  return hwpOf(HWP_BODY, { docInfo: HWP_STYLES.map((one) => ({ ...one, data: mutateBytes(one.data, random) })) })
}

const HWPX = hwpxOf(p(t('목적'), 1) + p(`<hp:tbl><hp:tr>${CELLS.map((one) => tc(...one)).join('')}</hp:tr></hp:tbl>`), {
  'Contents/header.xml': `<hh:head><hh:numbering id="1"><hh:paraHead start="1" numFormat="ROMAN_CAPITAL">^1.</hh:paraHead></hh:numbering>
    <hh:paraPr id="1"><hh:heading type="NUMBER" idRef="1" level="0"/></hh:paraPr></hh:head>`,
})

const FORMATS = ['upperRoman', 'lowerLetter', 'ganada']
const wordItem = (_, at) =>
  `<w:p><w:pPr><w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="1"/></w:numPr></w:pPr>${wordRun('Item')}</w:p>`
const wordLevel = (format, at) =>
  `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="%${at + 1}."/></w:lvl>`
const wordRow = (row) =>
  `<w:tr><w:trPr><w:gridBefore w:val="0"/></w:trPr>${row.map((text) => `<w:tc><w:tcPr><w:gridSpan w:val="1"/></w:tcPr>${wordParagraph(text)}</w:tc>`).join('')}</w:tr>`
const DOCX = docxOf(
  `${wordParagraph('Ports', '1')}${FORMATS.map(wordItem).join('')}<w:tbl>${ROWS.map(wordRow).join('')}</w:tbl>`,
  {
    'word/numbering.xml': `<w:numbering><w:abstractNum w:abstractNumId="0">${FORMATS.map(wordLevel).join('')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
  },
)

const XLSX = xlsxOf([
  {
    name: 'Ports',
    rows: [
      ...ROWS,
      [
        { value: 45000, format: 14 },
        { value: 0.5, format: '# ?/8' },
        { value: 3, format: '#,##0.00' },
      ],
    ],
    extra: '<cols><col min="5" max="6" hidden="1"/></cols><mergeCells><mergeCell ref="A2:A3"/></mergeCells>',
  },
])

const EPUB = zipOf({
  'META-INF/container.xml': '<container><rootfile full-path="book.opf"/></container>',
  'book.opf':
    '<package><metadata><title>Wall</title></metadata><manifest><item id="a" href="1.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>',
  '1.xhtml': article(),
})

const DRAWING = Buffer.from(
  [
    textAt(40, 60, 'Sea wall', { size: 18, bold: true }),
    ...PARAGRAPHS.flatMap((text, at) => [40, 320].map((x) => textAt(x, 100 + 12 * at, text.slice(0, 50)))),
    ...[300, 500].flatMap((top) =>
      ROWS.flatMap((row, y) => row.map((text, x) => textAt(45 + 100 * x, top + 15 + 20 * y, `${text}`))),
    ),
    ...[0, 1, 2, 3].flatMap((at) => [
      ruleAt(40, 300 + 20 * at, 340, 300 + 20 * at),
      ruleAt(40 + 100 * at, 300, 40 + 100 * at, 360),
    ]),
  ].join('\n'),
)
function pdf(random) {
  const page = pageOf(mutateText(DRAWING, random).toString('latin1'))
  const file = pdfOf([page, page])
  return random.chance(0.2) ? mutateText(file, random) : file
}

const RSS = `<rss version="2.0"><channel><title>Post</title><item><title>Wall</title><link>https://example.com/1</link><pubDate>5 Mar 2024</pubDate><description><![CDATA[${paragraphs()}]]></description></item></channel></rss>`
const ATOM = `<feed><title>Post</title><entry><title type="text">Wall</title><link href="/1"/><author><name>mina</name></author><content type="xhtml"><div>${paragraphs()}</div></content></entry></feed>`

const json = (value) => JSON.stringify(value).replaceAll('<', '\\u003c')
const nextData = (body) =>
  `<script id="__NEXT_DATA__" type="application/json">${json({ props: { pageProps: { post: { title: 'Sea wall', body } } } })}</script>`
const element = (tag, children) => ['$', tag, null, { children }]
const APPS = [
  nextData(PARAGRAPHS.map((text) => ({ _type: 'block', style: 'h2', level: 1, children: [{ _type: 'span', text }] }))),
  nextData(PARAGRAPHS.map((text) => ({ type: 'header', data: { text, level: 2 } }))),
  `<script>self.__next_f.push([1,${json(`3:T2,ab0:${json([element('article', ['$L2', '$3'])])}\n2:${json(PARAGRAPHS.map((text) => element('p', text)))}\n`)}])</script>`,
  `<script id="__NUXT_DATA__" type="application/json">${json([['Reactive', 1], { data: 2 }, { title: 3, content: 4 }, 'Sea wall', paragraphs()])}</script>`,
  `<script>window.__NUXT__=(function(a){return {data:[{id:a,title:"Sea wall",content:${json(paragraphs())}}]}}(1));</script>`,
  `<script type="application/ld+json">${json({ '@type': 'DiscussionForumPosting', datePublished: '2024-03-05', text: PARAGRAPHS[0], comment: PARAGRAPHS.map((text) => ({ '@type': 'Comment', author: { name: 'mina' }, text })) })}</script>`,
].map((script) => `<title>Sea wall</title><div id="__next"></div>${script}<script src="/main.js"></script>`)

const post = (text, at) =>
  `<div class="comment" id="post-${at}" data-depth="${at % 2}"><a class="author" href="/users/${at}">user${at}</a><time datetime="2024-03-0${at + 1}">March</time><span class="score">${at}</span><div class="content"><p>${text}</p></div></div>`
const POSTS = PARAGRAPHS.map(post).join('')
const THREADS = [
  sitePage(`<h1>Sea wall</h1>${POSTS}`),
  sitePage(
    article('<ol start="2"><li>One</li></ol><table><tr><td colspan="2" rowspan="1">A</td></tr></table>') + POSTS,
  ),
]

const from =
  (mutate, ...seeds) =>
  (random) =>
    mutate(Buffer.from(random.pick(seeds)), random)

/** Each target's kind of file, and what makes a changed file of it from a random generator. */
export const TARGETS = {
  hwp: ['hwp', hwp],
  hwpx: ['hwpx', from(mutateZip, HWPX)],
  doc: ['doc', from(mutateCompoundFile, sampleFile('text.doc'), sampleFile('white.doc'))],
  xls: ['xls', from(mutateCompoundFile, sampleFile('sheet.xls'))],
  ppt: ['ppt', from(mutateCompoundFile, sampleFile('slides.ppt'), sampleFile('white.ppt'))],
  rtf: ['rtf', from(mutateText, sampleFile('text.rtf'), sampleFile('white.rtf'))],
  docx: ['docx', from(mutateZip, DOCX)],
  xlsx: ['xlsx', from(mutateZip, XLSX)],
  pptx: ['pptx', from(mutateZip, pptxOf([{ title: 'Ports', body: 'Busan', notes: 'Ulsan' }]))],
  odt: ['odt', from(mutateZip, sampleFile('text.odt'), sampleFile('white.odt'))],
  ods: ['ods', from(mutateZip, sampleFile('sheet.ods'))],
  odp: ['odp', from(mutateZip, sampleFile('slides.odp'), sampleFile('white.odp'))],
  epub: ['epub', from(mutateZip, EPUB)],
  csv: ['csv', from(mutateText, `${ROWS.join('\n')}\n"a ""b""\nc",1,2\n`)],
  feed: ['feed', from(mutateText, RSS, ATOM)],
  pdf: ['pdf', pdf],
  embedded: ['html', from(mutateText, ...APPS)],
  threads: ['html', from(mutateText, ...THREADS)],
}
