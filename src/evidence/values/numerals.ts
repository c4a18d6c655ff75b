import type { Value } from './value.ts'

const counting = (words: string, first: number, step = 1) =>
  words.split(' ').flatMap((forms, at) => forms.split('/').map((form) => [form, first + at * step] as const))

const ENGLISH = new Map([
  ...counting(
    'zero one/first two/second/twice three/third four/fourth five/fifth six/sixth seven/seventh eight/eighth nine/ninth',
    0,
  ),
  ...counting('ten/tenth eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen', 10),
  ...counting('twenty thirty forty fifty sixty seventy eighty ninety', 20, 10),
])
const NATIVE_ONES = new Map(counting('한/첫 두 세/석 네/넉 다섯 여섯 일곱 여덟 아홉', 1))
const NATIVE_TENS = new Map(counting('열 스물/스무 서른 마흔 쉰 예순 일흔 여든 아흔', 10, 10))
const SINO_DIGITS = new Map(counting('일/一 이/二/两 삼/三 사/四 오/五 육/六 칠/七 팔/八 구/九', 1))
const DIGITS = new Map([...ENGLISH, ...NATIVE_ONES, ...NATIVE_TENS, ...SINO_DIGITS])
const SCALES = new Map(
  Object.entries({
    '십 十': 10,
    dozen: 12,
    '백 百 hundred': 100,
    '천 千 thousand k': 1e3,
    '만 万 萬': 1e4,
    'million mn m': 1e6,
    '억 億 亿': 1e8,
    'billion bn b': 1e9,
    '조 兆 trillion tn': 1e12,
  }).flatMap(([words, scale]) => words.split(' ').map((word) => [word, scale] as const)),
)

const anyOf = (words: Map<string, number>) => [...words.keys()].sort((a, b) => b.length - a.length).join('|')

const DECIMAL = String.raw`\d{1,15}(?:\.\d{1,9})?`
const ENGLISH_SCALE = String.raw`[ -]?(?:dozen|hundred|thousand|[mb]illion|trillion)\b`
const ENGLISH_WORD = String.raw`(?:${anyOf(ENGLISH)})\b`
/** 만큼, 조각, 조항 and the like only begin as a scale does. */
const ASIAN_SCALE = '(?:[십백천만억十百千万萬億亿兆]|조(?![각항의에는를와]| ?제?\\d+ ?항))(?!큼|에 )'
export const COUNTER = '(?:명|개|번|마리|살|달|시간|가지|차례|곳|권|대|장|배|건|척|채|편|잔|병|사람|원|달러|년)'

/** The source of a pattern for one number in folded text. */
export const NUMERAL = [
  // 1억 2천만, 3만 5000
  `(?<!제 ?)${DECIMAL}(?:여? ?(?=[만억]|천만|백만))?(?:${ASIAN_SCALE}){1,3}(?: ?${DECIMAL}(?:${ASIAN_SCALE}){1,3}){0,4}(?: ?\\d{1,4}(?![\\d.%년월일]))?`,
  // $5m is money, and 5m a length.
  `(?<=[$€£¥₩] ?)${DECIMAL}[mb]\\b`,
  `${DECIMAL}(?:(?:${ENGLISH_SCALE}){1,2}|(?:k| ?[bmt]n)\\b)?`,
  `\\b(?:${ENGLISH_WORD}|a(?=${ENGLISH_SCALE}))(?:${ENGLISH_SCALE}(?:(?: and)? ${ENGLISH_WORD})?|(?<=ty)[ -]${ENGLISH_WORD}){0,6}`,
  `(?<![가-힣])(?:(?:${anyOf(NATIVE_TENS)})(?: ?(?:${anyOf(NATIVE_ONES)}))?|${anyOf(NATIVE_ONES)})(?= ${COUNTER}|명|번째|가지|시간)`,
  `(?<![가-힣])(?:[일이삼사오육칠팔구]?[십백천만억]){1,8}(?=여? ${COUNTER})`,
  '(?:[一二两三四五六七八九]?[十百千万萬億亿]){2,8}[一二三四五六七八九]?',
].join('|')

const TOKEN = new RegExp(`${DECIMAL}|${anyOf(new Map([...DIGITS, ...SCALES]))}`, 'g')

function stepOf(digits: string): number {
  const point = digits.indexOf('.')
  if (point >= 0) return 10 ** (point + 1 - digits.length)
  return 10 ** (digits.length - (digits.replace(/0+$/, '').length || 1))
}

/** The value of a match of `NUMERAL`. A scale multiplies all that is smaller before it: 2천3백만, two hundred million. */
export function readNumeral(numeral: string): Pick<Value, 'amount' | 'step' | 'spelling'> {
  const parts: number[] = []
  let step = 1
  let isScaled = false
  let lastScale = 0
  for (const token of numeral.replace(/^a | and/, '').match(TOKEN) ?? []) {
    const scale = SCALES.get(token)
    if (scale === undefined) {
      const amount = DIGITS.get(token) ?? Number(token)
      parts.push(amount)
      step = DIGITS.has(token) ? 1 : stepOf(token)
    } else {
      let sum = lastScale > scale ? 1 : (parts.pop() ?? 1)
      while ((parts.at(-1) ?? scale) < scale) sum += parts.pop() ?? 0
      parts.push(sum * scale)
      step = lastScale > scale ? scale : step * scale
      isScaled = true
    }
    lastScale = scale ?? 0
  }
  const amount = Number(parts.reduce((sum, part) => sum + part, 0).toPrecision(15))
  return { amount, step, spelling: isScaled ? 'scaled' : /\d/.test(numeral) ? undefined : 'words' }
}
