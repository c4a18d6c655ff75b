import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitSentences } from './sentences.ts'

const split = (text) => splitSentences(text).map(({ start, end }) => text.slice(start, end))

test.each([
  [' ', ['Dr. Kim met J. R. Smith in the U.S. Senate.', 'Was it 3.5 km?', 'Yes!']],
  [' ', ['See Fig. 2 and No. 5, e.g. the first.', 'He said "stop."', 'It ended in 1999.', '2000 was calm.']],
  [' ', ['It is tall.[12]', 'It is old.[[3]](#note-3)', 'Install the package.', 'npm does the rest.']],
  [' ', ['2024. 3. 5. 회의가 열렸다.', '그는 "간다." 라고 말했다.', '정말인가요?']],
  ['', ['비가 왔다.', '길이 막혔다.']],
  ['', ['東京は首都です。', '「本当？」', '北京很大！']],
  ['\r\n', ['# Title. Still the title', '- one', '1. First step.', '| a. B | c |', 'Home', 'About us']],
  ['\n', ['```js', 'run(). Then()', '# not a heading. Really', '```', 'After.']],
  ['\n', ['A long line from a PDF file is broken off in the\nmiddle of a sentence.', 'Next.']],
  ['\n', ['한국은행은 자산운용사가 대상기관으로 선정될 수 있\n도록 기준을 고쳤다.', '다음 문장이다.']],
])('sentences joined by %j come apart again: %j', (gap, sentences) => {
  expect(split(sentences.join(gap))).toEqual(sentences)
})

test('sentences are in order, trimmed, and hold every character but white space', () => {
  const parts = [
    'Mr',
    'word',
    'A',
    '다',
    '요.',
    '.',
    '. ',
    '? ',
    '。',
    '"',
    ' ',
    '\n',
    '\r\n',
    '\n\n',
    '# ',
    '- ',
    '|',
    '```',
    '===',
    '[1]',
    '12',
    '\u2003',
    '\u2028',
    '😀',
  ]
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts), { maxLength: 60, size: 'max' }), (chosen) => {
      const text = chosen.join('')
      const sentences = split(text)
      for (const sentence of sentences) expect(sentence).toMatch(/^\S(?:[\s\S]*\S)?$/)
      expect(sentences.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''))
    }),
    { seed: 3, numRuns: 500 },
  )
})
