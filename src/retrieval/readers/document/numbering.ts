/** One level of a numbered list. `format` is a name from Word's list of number formats. */
export interface ListLevel {
  format: string
  /** `%1` stands for the number of the first level, as in "제%1조". */
  template: string
  start: number
  /** Numbers of higher levels are written as digits, as in "1.1" under "Article I". */
  legal?: boolean
  /** It does not start again under a new item of a higher level. */
  continuous?: boolean
}

export const MAX_LIST_LEVELS = 10
const MAX_SPELLED = 3999

const ROMAN = { M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 }
const SINO_KOREAN = '영일이삼사오육칠팔구'
const IDEOGRAPHS = '〇一二三四五六七八九'
const NATIVE_ONES = ['', '하나', '둘', '셋', '넷', '다섯', '여섯', '일곱', '여덟', '아홉']
const NATIVE_TENS = ['', '열', '스물', '서른', '마흔', '쉰', '예순', '일흔', '여든', '아흔']

type Format = (number: number) => string | undefined

function roman(number: number): string {
  let left = number
  let text = ''
  for (const [letters, value] of Object.entries(ROMAN)) for (; left >= value; left -= value) text += letters
  return text
}

const letters = (number: number) => String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26))
const cycle =
  (symbols: string): Format =>
  (number) =>
    symbols[(number - 1) % symbols.length]
const run =
  (first: string, count: number): Format =>
  (number) =>
    number <= count ? String.fromCharCode(first.charCodeAt(0) + number - 1) : undefined
const digitByDigit =
  (digits: string): Format =>
  (number) =>
    String(number).replace(/\d/g, (digit) => digits[+digit] ?? '')
const counting =
  (digits: string, units: string): Format =>
  (number) =>
    [...String(number)]
      .map((digit, at, all) => {
        const unit = units[all.length - at - 2] ?? ''
        return digit === '0' ? '' : (digit === '1' && unit ? '' : digits[+digit]) + unit
      })
      .join('')
const ordinal: Format = (number) =>
  number + (Math.floor(number / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][number % 10] ?? 'th'))

const FORMATS = new Map<string, Format>(
  Object.entries({
    none: () => '',
    decimalZero: (number) => String(number).padStart(2, '0'),
    upperRoman: roman,
    lowerRoman: (number) => roman(number).toLowerCase(),
    lowerLetter: letters,
    upperLetter: (number) => letters(number).toUpperCase(),
    ordinal,
    ordinalText: ordinal,
    decimalEnclosedCircle: run('①', 20),
    decimalEnclosedCircleChinese: run('①', 20),
    decimalEnclosedParen: run('⑴', 20),
    decimalEnclosedFullstop: run('⒈', 20),
    upperLetterCircle: run('Ⓐ', 26),
    lowerLetterCircle: run('ⓐ', 26),
    ganada: cycle('가나다라마바사아자차카타파하'),
    ganadaCircle: run('㉮', 14),
    chosung: cycle('ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ'),
    chosungCircle: run('㉠', 14),
    koreanDigital: digitByDigit(SINO_KOREAN),
    koreanDigital2: digitByDigit(IDEOGRAPHS),
    koreanCounting: counting(SINO_KOREAN, '십백천'),
    koreanLegal: (number) =>
      number < 100 ? `${NATIVE_TENS[Math.floor(number / 10)]}${NATIVE_ONES[number % 10]}` : undefined,
    ideographDigital: digitByDigit(IDEOGRAPHS),
    ideographTraditional: cycle('甲乙丙丁戊己庚辛壬癸'),
    ideographEnclosedCircle: run('㊀', 10),
    chineseCounting: counting(IDEOGRAPHS, '十百千'),
    japaneseCounting: counting(IDEOGRAPHS, '十百千'),
  } satisfies Record<string, Format>),
)

/** A number as a list shows it. Digits stand in for a format that is unknown or has run out of symbols. */
export const formatNumber = (number: number, format: string) =>
  (number >= 1 && number <= MAX_SPELLED ? FORMATS.get(format)?.(number) : undefined) ?? String(number)

/** Files store no list numbers, only the rules. This counts one list's items as an editor does. */
export function createListCounter() {
  const counts: (number | undefined)[] = []
  return {
    restart(level: number, start: number) {
      counts[level] = start - 1
    },
    /** The label of the next item at `level`, which counts from 0. */
    next(levels: (ListLevel | undefined)[], level: number): string {
      const own = levels[level]
      if (!own) return ''
      for (let above = 0; above < level; above++) counts[above] ??= levels[above]?.start
      counts[level] = (counts[level] ?? own.start - 1) + 1
      for (let below = level + 1; below < counts.length; below++)
        if (!levels[below]?.continuous) counts[below] = undefined
      if (own.format === 'bullet') return '-'
      return own.template.replace(/%([1-9])/g, (_, digit) => {
        const { format = 'decimal', start = 1 } = levels[digit - 1] ?? {}
        return formatNumber(counts[digit - 1] ?? start, own.legal ? 'decimal' : format)
      })
    },
  }
}

/** The counters of a document's lists, each made on first use. */
export function createListCounters() {
  const counters = new Map<unknown, ReturnType<typeof createListCounter>>()
  return (list: unknown) => {
    const counter = counters.get(list) ?? createListCounter()
    counters.set(list, counter)
    return counter
  }
}
