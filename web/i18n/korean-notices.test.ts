import { expect, test } from 'vitest'
import { describeUnread } from '../../src/retrieval/readers/document/unread.ts'
import { viewPage } from '../../src/tools/page-view.ts'
import { readBytes, sampleFile } from '../../test/kit/office-files.ts'
import { pageOf, pdfOf, SCANNED_PAGE, textAt } from '../../test/kit/pdf.ts'
import { translateNotice } from './korean-notices.ts'

const englishIn = (notice) =>
  translateNotice(notice)
    .replace(/"[^"]*"/g, '')
    .match(/[a-z]{3,}/g)
const seen = textAt(40, 100, 'The harbour office opens at seven.')

test.each([
  ['a document', () => sampleFile('white.doc')],
  ['a workbook', () => sampleFile('sheet.ods')],
  ['slides', () => sampleFile('slides.odp')],
  ['a PDF', () => pdfOf([pageOf(seen, textAt(40, 200, 'Unseen', { mode: 3 })), SCANNED_PAGE, SCANNED_PAGE])],
])('what the server leaves out of %s is said in Korean', async (_, file) => {
  expect(englishIn(describeUnread((await readBytes(file())).unread))).toBeNull()
})

test.each(['harbour office', 'volcano', 'harbour volcano eruption lava', '항구'])(
  'so is its notice for "%s"',
  (query) => {
    const content = `The harbour office opens at seven.\n\n${'Ferries leave from the north pier every hour.\n\n'.repeat(9)}`
    const { notice } = viewPage({ title: 'Port', content, ocr: true }, { query })
    // The panel drops the advice on paging.
    expect(englishIn(notice.replace(/To read it in order,[^.]*\./, ''))).toBeNull()
  },
)

test('a name and an unknown phrase stay as they are', () => {
  expect(translateNotice('Not read: the hidden sheet "2 pictures"; 3 pictures; a new part.')).toBe(
    '읽지 않은 부분: 숨겨진 시트 "2 pictures"; 그림 3개; a new part.',
  )
})
