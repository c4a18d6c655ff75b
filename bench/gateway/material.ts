import { readHtml, readTruth } from '../../training/extract/pack.ts'
import { sharedData } from '../shared.ts'

const THINGS = ['ferry', 'tide', 'lighthouse', 'market', 'council', 'festival', 'railway']
const PLACES = ['부산항', '인천항', '여수항', '목포항', '속초항']

/** Text that differs for each `n`: English for an even one, Korean for an odd one. */
export const sentence = (n: number) =>
  n % 2 === 0
    ? `The ${THINGS[n % 7]} report number ${n} says that the ${THINGS[n % 5]} was ${n % 59} minutes late on that day.`
    : `${PLACES[n % 5]}의 ${n}번째 보고서에 따르면 그날 배는 ${n % 59}분 늦게 도착했고 승객들은 대합실에서 기다렸다.`

export const prose = (from: number, count: number) =>
  Array.from({ length: count }, (_, n) => sentence(from + n)).join(' ')

/** Source code, as a coding agent's history is full of it. */
export const code = (from: number, lines: number) =>
  Array.from({ length: lines }, (_, n) => `${n + 1}\t  const step${from + n} = load("part-${n}", { tries: 3 })`).join(
    '\n',
  )

/** Pages taken at even steps through the extraction pack, whatever their kind or size. */
export function realPages(count: number): { title: string; html: Buffer }[] {
  const pack = sharedData('extraction/dev')
  const titled = readTruth(pack).filter(({ title, scripts }) => title && scripts)
  return Array.from({ length: count }, (_, n) => titled[Math.floor((n * titled.length) / count)]).map((truth) => ({
    title: truth.title.replace(/\s+/g, ' ').trim().slice(0, 80),
    html: Buffer.from(readHtml(pack, truth)),
  }))
}
