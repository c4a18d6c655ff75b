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

/** On the sea wall of the test kit's article, which is in English. */
export const KOREAN_QUESTION = '방파제 공사는 언제 시작하고 비용은 누가 내나요?'
export const KOREAN_CLAIMS = [
  '공사는 3월에 시작해서 2년이 걸립니다',
  '비용은 마을과 주가 나누어 부담하며, 주는 5월에 주지사가 방문한 뒤 동의했습니다',
  '기술자들은 1911년에 지은 벽이 또 한 번의 겨울을 견디지 못할 것이라고 경고했습니다',
]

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
