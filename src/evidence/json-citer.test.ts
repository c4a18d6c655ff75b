import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LinkedText } from '../models/formats/linked-text.ts'
import { createJsonCiter } from './json-citer.ts'

const TIDE = 'High tide at the harbour is at 06:42 today.'
const [A, B] = ['https://tides.test/harbour', 'https://weather.test/seoul']
const SOURCES = [
  { number: 1, url: A, title: 'Harbour tides', retrievedAt: '', passages: [{ text: TIDE }] },
  {
    number: 2,
    url: B,
    title: '서울 날씨',
    retrievedAt: '',
    passages: [{ text: '오늘 서울은 맑고 최고 기온은 영상 3도입니다.' }],
  },
]

function cite(...pieces) {
  const linked = new LinkedText()
  const citer = createJsonCiter(SOURCES, (event) =>
    event.type === 'cite' ? linked.cite(event) : linked.add(event.text),
  )
  for (const piece of pieces) citer.write(piece)
  citer.end()
  const spanOf = ({ start, end }) => [...linked.text].slice(start, end).join('')
  return {
    text: linked.text,
    cited: linked.annotations.map((each) => [each.citation.source, each.citation.match, spanOf(each)]),
  }
}

test.each([
  [
    '{"a":"🌊 High tide is at 06:42 [1].","b":[1]}',
    '{"a":"🌊 High tide is at 06:42.","b":[1]}',
    [[1, 'found', '🌊 High tide is at 06:42']],
  ],
  ['{"high_tide":"06:42 [1]"}', '{"high_tide":"06:42"}', [[1, 'found', '06:42']]],
  ['["Whales sing at night \\u30101\\u3011"]', '["Whales sing at night"]', [[1, 'none', 'Whales sing at night']]],
  [
    '{"a":"High tide is at 06:42","sources":["[1]"]}',
    `{"a":"High tide is at 06:42","sources":["${A}"]}`,
    [[1, 'found', A]],
  ],
  [
    '{"a":"High tide is at 06:42","sources":[1,9]}',
    '{"a":"High tide is at 06:42","sources":[1,9]}',
    [[1, 'found', '1']],
  ],
  [`{"a":"High tide is at 06:42","url":"${A}"}`, `{"a":"High tide is at 06:42","url":"${A}"}`, [[1, 'found', A]]],
  [
    '{"a":"[1] says that high tide is at 06:42."}',
    `{"a":"${A} says that high tide is at 06:42."}`,
    [[1, 'found', 'says that high tide is at 06:42.']],
  ],
  ['{"a":"High tide is at 06:42" [1]}', '{"a":"High tide is at 06:42" }', [[1, 'found', '']]],
])('%s loses its markers and keeps its sources', (written, text, cited) => {
  const result = cite(written)
  expect(result.text).toBe(text)
  expect(result.cited).toEqual(expect.arrayContaining(cited))
})

test.each([
  '[1]',
  '{"ids":[1],"grid":[[1],[1, 2]],"[1]":-1.5e3}',
  '{"code":"arr[1] = `x [1]`","list":"[1, 2]","other":"see [77]"}',
  '{ "a" : "caf\\u00E9 \\/ \\ud83c\\udf0a \\"q\\" \\\\" }',
  '{"cut":"in the middle \\u00',
])('%s stays as it is', (written) => {
  expect(cite(written)).toEqual({ text: written, cited: [] })
})

const cut = (text, offsets) =>
  [0, ...offsets.map((at) => at % (text.length + 1)).sort((a, b) => a - b)].map((at, index, all) =>
    text.slice(at, all[index + 1]),
  )
const offsets = fc.array(fc.nat(), { maxLength: 40 })
const emptied = (_, value) => (typeof value === 'string' ? '' : value)

test('at any split, the JSON keeps its shape and its arrays, and no string holds a marker', () => {
  const words = [
    TIDE,
    '서울은 맑다',
    ' [1]',
    ' [2].',
    ' [1][2]',
    ' 【1】',
    '"',
    '\\ ',
    '\n',
    '🌊',
    ' ',
    ` ${A} `,
    ' \ue200cite\ue202turn0search0\ue201',
  ]
  const string = fc.array(fc.constantFrom(...words), { maxLength: 8 }).map((pieces) => pieces.join(''))
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      string,
      fc.constantFrom(1, 2, [1], [1, 2], null, true),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('answer', 'sources', 'url', 'a"b'), tie('value')),
    ),
  }))
  const inAscii = (json) =>
    json.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  fc.assert(
    fc.property(value, offsets, fc.boolean(), (given, at, isAscii) => {
      const written = isAscii ? inAscii(JSON.stringify([given], null, 1)) : JSON.stringify({ given })
      const whole = cite(written)
      expect(cite(...cut(written, at))).toEqual(whole)
      expect(JSON.parse(whole.text, emptied)).toEqual(JSON.parse(written, emptied))
      JSON.parse(whole.text, (_, each) => typeof each === 'string' && expect(each).not.toMatch(/\[\d\]|【/))
    }),
    { seed: 18, numRuns: 400 },
  )
})

test('JSON that names no source passes byte for byte', () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), offsets, (written, at) => {
      expect(cite(...cut(written, at)).text).toBe(written)
    }),
    { seed: 18, numRuns: 200 },
  )
})
