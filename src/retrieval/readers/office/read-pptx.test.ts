import { expect, test } from 'vitest'
import { startDocuments } from '../../../../test/kit/documents.ts'
import { pptxOf, readBytes } from '../../../../test/kit/office-files.ts'

const DECK = pptxOf([
  { title: 'Plan', body: 'Grow.' },
  { title: 'Draft', hidden: true },
  { title: '예산', body: '3억 원', notes: 'Mention the walrus.' },
])

test('slides come in the order of the show, with their numbers and notes', async () => {
  expect(await readBytes(DECK)).toMatchObject({
    kind: 'pptx',
    text: '## Slide 1: Plan\n\nGrow.\n\n## Slide 3: 예산\n\n3억 원\n\nNotes: Mention the walrus.',
    unread: ['slide 2, which is hidden'],
  })
})

test('an indexed slide is found by its notes, and cited by its number', async () => {
  const { index, search } = startDocuments({ 'a.pptx': DECK })
  await index('a.pptx')
  expect(await search('walrus')).toMatchObject([
    {
      title: 'a.pptx, slide 3',
      url: 'doc://hr/a.pptx#slide=3',
      snippet: '예산\n\n3억 원\n\nNotes: Mention the walrus.',
    },
  ])
})

test('a chart gives its data, in its number format', async () => {
  const points = (...values) => values.map((value, at) => `<c:pt idx="${at}"><c:v>${value}</c:v></c:pt>`).join('')
  const series = `<c:ser><c:tx>${points('Share')}</c:tx><c:cat>${points('Q1', 'Q2')}</c:cat><c:val><c:formatCode>0.0%</c:formatCode>${points(0.153, 0.2)}</c:val></c:ser>`
  const slide = {
    shapes: '<p:graphicFrame><a:graphic><c:chart r:id="c"/></a:graphic></p:graphicFrame>',
    links: [['c', 'chart', '../c.xml']],
  }
  const { text } = await readBytes(
    pptxOf([slide], { 'ppt/c.xml': `<c:chartSpace><c:chart>${series}</c:chart></c:chartSpace>` }),
  )
  expect(text).toContain('|  | Share |\n| --- | --- |\n| Q1 | 15.3% |\n| Q2 | 20.0% |')
})

const boxAt = (x, y, text) =>
  `<p:sp><p:spPr><a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="10" cy="10"/></a:xfrm></p:spPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`

test('text boxes are read from the top down, and one beside the slide is left out and named', async () => {
  const shapes = boxAt(0, 40, 'Two') + boxAt(0, 20, 'One') + boxAt(50, 20, 'Three') + boxAt(200, 0, 'Draft')
  const deck = pptxOf([{ title: 'Steps', shapes }], {
    'ppt/presentation.xml':
      '<p:presentation><p:sldIdLst><p:sldId r:id="s0"/></p:sldIdLst><p:sldSz cx="100" cy="100"/></p:presentation>',
  })
  expect(await readBytes(deck)).toMatchObject({
    text: '## Slide 1: Steps\n\nOne\n\nTwo\n\nThree',
    unread: ['text outside slide 1'],
  })
})

test("the template's title is not the deck's", async () => {
  const titleOf = async (title) =>
    (await readBytes(pptxOf([{ title: 'Plan' }], { 'docProps/core.xml': `<c><dc:title>${title}</dc:title></c>` })))
      .title
  expect([await titleOf('PowerPoint 프레젠테이션'), await titleOf('Budget')]).toEqual(['', 'Budget'])
})
