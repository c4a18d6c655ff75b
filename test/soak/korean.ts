/** A Korean conversation over English pages. Each session has its own number, so that another's match shows. */
const numberOf = (mark) => 11 + ([...mark].reduce((sum, letter) => 7 * sum + letter.charCodeAt(0), 0) % 80)

export const koreanQuestion = (mark) => `${mark} 홍수로 몇 명의 집이 파괴되었나요?`
export const koreanQuery = (mark) => `홍수 피해 ${mark}`
export const isKorean = (text) => text.includes('홍수')

export const englishFact = (mark) =>
  `The flood destroyed the homes of ${numberOf(mark)} million people in the southern region.`

/** A true claim, and then one whose number is too far off to be a rounding. */
export const koreanAnswer = (mark) =>
  [0, 20].map((error) => `홍수로 남부 지역에서 ${numberOf(mark) + error}00만 명의 집이 파괴되었습니다 [1]. `)

/** Both claims must quote the English sentence, and the second must be marked as a conflict. */
export function isCitedAcross({ annotations = [] }, mark) {
  const cited = annotations.map(({ url_citation: { match, content } }) => content.includes(englishFact(mark)) && match)
  return cited.join() === 'found,conflict'
}
