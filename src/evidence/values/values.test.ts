import fc from 'fast-check'
import { expect, test } from 'vitest'
import { foldForMatch } from '../support/support-index.ts'
import { agrees, isWorkedOut } from './compare-values.ts'
import { readValues } from './read-values.ts'

const read = (text) => readValues(foldForMatch(text))

function holds(claim, source) {
  expect(read(claim)).not.toEqual([])
  return read(claim).every((claimed) => read(source).some((stated) => agrees(claimed, stated)))
}

test.each([
  ['2,300만 명', '23 million people'],
  ['7,000억 달러', '$700 billion'],
  ['1조 2천억 원', '1.2 trillion won'],
  ['3만 5000명', '35,000'],
  ['2천3백만', 'twenty-three million'],
  ['이천삼백만 명', '23,000,000'],
  ['500억 달러', '$50bn'],
  ['500만 달러', '$5m'],
  ['2300万人', '23 million'],
  ['two hundred and fifty thousand', '25만'],
  ['세 명', 'three people'],
  ['열두 개', 'a dozen'],
  ['3~4만 명', '30,000 to 40,000'],
  ['500만 달러', '$5 to 7 million'],
  ['３．５％', '3.5 percent'],
  ['2024년 3월 5일', 'March 5th, 2024'],
  ['2024. 3. 5.', '5 Mar 2024'],
  ['2024年3月', '2024-03-05'],
  ['5일', 'on May 5'],
  ['1995년', 'the 1992-95 war'],
  ['1990년대', 'in 1994'],
  ['오후 3시 30분', '3:30 p.m.'],
  ['오후 3시 반', '15:30'],
  ['낮 12시', 'at noon'],
  ['영하 5°C', '23°F'],
  ['약 16km', '10 miles'],
  ['2주', '14 days'],
  ['940만 명', '9,386,034 residents'],
  ['938만 명', '9,386,034 residents'],
  ['about 3%', '3.25%'],
  ['500여 명', '512 people'],
  ['more than 30', '33명'],
  ['약 1,900명', '1,850 people'],
  ['약 18%', 'rose 18.4% to $7.9 billion'],
  ['3만 8000', 'fell 2% to 38,000'],
  ['2년 2개월', '26 months'],
  ['90 minutes', '1시간 30분'],
  ['18 months', '1년 반 만에'],
  ['178cm', '5 feet 10 inches'],
  ['약 33%', 'a third of its power'],
  ['two-thirds', '67.8%'],
  ['4분의 3', 'three quarters of them'],
  ['절반 이상', '58%'],
  ['금요일', 'on Fridays'],
])('%s agrees with %s', (claim, source) => {
  expect(holds(claim, source)).toBe(true)
})

test.each([
  ['230만 명', '23 million people'],
  ['700억 달러', '$700 billion'],
  ['7,000억 원', '$700 billion'],
  ['2024년 4월 5일', 'March 5, 2024'],
  ['2020년', 'in 2021'],
  ['오전 3시 30분', '3:30 p.m.'],
  ['3%', '3.25%'],
  ['100명', '73 people'],
  ['950만 명', '9,386,034 residents'],
  ['2003만 원', '2000만 원'],
  ['more than 40', '33명'],
  ['10km', '10 miles'],
  ['5°C', '-5°C'],
  ['절반', 'a third of its power'],
  ['50%', 'in the first half of 2024'],
  ['월요일', 'every Friday'],
  ['3.12.1', 'Python 3.12.10'],
])('%s does not agree with %s', (claim, source) => {
  expect(holds(claim, source)).toBe(false)
})

test.each([
  ['380 stores', '50 stores now and 330 later', true],
  ['25%', 'from $80 to $100', true],
  ['약 930조 원', '$700 billion', true],
  ['for 29 years', 'from 1990 to 2019', true],
  ['390 stores', '50 stores now and 330 later', false],
  ['7,000억 원', '$700 billion', false],
])('whether %s is worked out from "%s"', (claim, source, expected) => {
  expect(isWorkedOut(read(claim)[0], read(source))).toBe(expected)
})

test('any whole number has the same value in English and in Korean groups', () => {
  fc.assert(
    fc.property(fc.integer({ min: 10_000, max: 999_999_999_999 }), (number) => {
      const groups = { 억: Math.floor(number / 1e8), 만: Math.floor(number / 1e4) % 1e4, '': number % 1e4 }
      const korean = Object.entries(groups).flatMap(([scale, count]) => (count ? `${count}${scale}` : []))
      expect(read(`${korean.join(' ')}명`)).toMatchObject([{ amount: number }])
      expect(read(number.toLocaleString('en-US'))).toMatchObject([{ amount: number }])
    }),
    { seed: 18, numRuns: 200 },
  )
})

test.each(['Monday to Friday', '월요일부터 금요일까지', '월~금요일'])('"%s" rules out no day between', (range) => {
  expect(read(range)).toEqual([])
})
