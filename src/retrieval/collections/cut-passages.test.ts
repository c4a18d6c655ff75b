import fc from 'fast-check'
import { expect, test } from 'vitest'
import { estimateTokens } from '../../evidence/estimate-tokens.ts'
import { MAX_HEADING_LENGTH, markdownSections } from '../readers/sections.ts'
import { cutPassages, MAX_PASSAGE_TOKENS } from './cut-passages.ts'

const outline = (markdown) => markdownSections(markdown).map(({ headings, text }) => [headings.join(' > '), text])

test('text is listed under every heading above it', () => {
  const markdown =
    'Intro\n\nLeave\n=====\n## **Sick** [days](x.md) ##\nTen.\n\nC#\n---\nTwo.\n# Alone\n# Pay\n**Never late.**'
  expect(outline(markdown)).toEqual([
    ['', 'Intro'],
    ['Leave > Sick days', 'Ten.'],
    ['Leave > C#', 'Two.'],
    ['Alone', 'Alone'],
    ['Pay', '**Never late.**'],
  ])
})

test.each([
  '```sh\n# a comment\nls\n```',
  '---\ntitle: Leave\n---\nText',
  '#hashtag',
  `# ${'long '.repeat(MAX_HEADING_LENGTH / 5)}line`,
])('%j holds no heading', (markdown) => {
  expect(outline(markdown)).toEqual([['', markdown]])
})

test('rows that are cut off from their table keep its header beside them', () => {
  const rows = Array.from({ length: 200 }, (_, at) => `| City ${at} | ${at} |`).join('\n')
  const passages = cutPassages(`| Place | Rate |\n| --- | --- |\n${rows}\n\n${'Prose follows. '.repeat(200)}`)
  expect(passages[0].context).toBeUndefined()
  expect(passages[1]).toEqual({ text: expect.stringMatching(/^\| City/), context: '| Place | Rate |' })
  expect(passages.at(-1).context).toBeUndefined()
})

test('passages are verbatim, short and whole characters, and together hold all the text', () => {
  const piece = fc.constantFrom('word ', 'End. ', '연차는 ', '이다. ', '\n', '\n\n', '| a | b |\n', '```\n', '🙂', 'x')
  const run = fc.tuple(piece, fc.oneof(fc.constant(1), fc.nat(600))).map(([text, times]) => text.repeat(times))
  const property = fc.property(fc.array(run), (runs) => {
    const text = runs.join('')
    const passages = cutPassages(text).map((passage) => passage.text)
    expect(passages.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''))
    for (const passage of passages) {
      expect(text.includes(passage) && passage.isWellFormed()).toBe(true)
      expect(estimateTokens(passage)).toBeLessThan(MAX_PASSAGE_TOKENS * 1.2)
    }
  })
  fc.assert(property, { seed: 8, numRuns: 150 })
})
