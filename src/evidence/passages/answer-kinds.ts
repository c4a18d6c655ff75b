import type { Query } from './query.ts'

export type AnswerKind = keyof typeof ASKS

/** How each kind of answer is asked for, in folded text. */
const ASKS = {
  date: /^when\b|\bwhen (?:is|was|were|did|do|does|will)\b|\b(?:what|which) (?:year|date|day|month|time)\b|\bdate\b|언제|몇 ?[년월]|[연년]도|날짜|시기|생일|[일날해]은\??$|(?:개봉|출시|발매|출간|방영|시행|마감)일|时候|哪一?年|いつ|何年/,
  number:
    /\bhow (?:many|much|long|old|far|tall|big|high|large|fast|often)\b|\b(?:number|percent(?:age)?|rate|population|price|cost|size|age)\b|몇|얼마|인구|면적|높이|길이|가격|多少|いくら/,
  person:
    /\bwho(?:m|se)?\b|\bname\b|누구|누가|이름|사람은|인물은|(?:사람|인물|배우|가수|선수|작가|저자|감독)[은는]?\??$|[谁誰]/,
  place:
    /\bwhere\b|\b(?:what|which) (?:country|city|state)\b|어디|어느 (?:나라|지역|도시)|곳은|장소|위치|哪[里裡]|どこ/,
  reason: /\bwhy\b|\b(?:reason|cause|purpose)\b|왜|이유|원인|为什么|なぜ/,
}
const ANSWER_KINDS = Object.keys(ASKS) as AnswerKind[]

/** What an answer of each kind looks like. */
export const ANSWERS: Record<AnswerKind, RegExp> = {
  date: /\b(?:1\d|20)\d\d\b|\d ?(?:[년월年月]|세기|BC|AD)|\bcentury\b/,
  number:
    /(?<![\d[])(?!(?:1\d|20)\d\d\b)\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|million)\b/,
  person: /\b[A-Z][a-z]+ (?:[A-Z]\. )?[A-Z][a-z]|(?:^| )[김이박최정강조윤장][가-힣]{2}[은는이가(]|[가-힣]\([一-鿿A-Z]/,
  place: /\b(?:in|at|from|near|on) (?:the )?[A-Z]|, [A-Z][a-z]|에서|위치|[시도군주]에/,
  reason: /\b(?:because|due to|caused?|in order|so that|result)|때문|위해|인해|이유/,
}
/** Stronger signs of each kind of answer. */
export const STRONG_ANSWERS: Record<AnswerKind, RegExp> = {
  date: /\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d|\d[월月] ?\d/,
  number: /\d ?(?:%|percent|million|billion|k?m\b|feet|days|years|[명개만억원])|[$€£]\d|\d[.,]\d/,
  person: /\bby (?:the )?[A-Z]|[a-z] as [A-Z]|에 의해|에게|년.{0,12}~/,
  place: /\b(?:in|at|from|near) (?:[A-Z][a-z]+ ?){1,3}, [A-Z]|\blocat|에 (?:있는|위치)/,
  reason: /\b(?:because|due to)|때문/,
}

const SUPERLATIVE = /est\b|\b(?:first|last|most|only|original(?:ly)?)\b|가장|제일|최[초대고소다장]|처음|첫|초대/
const ASKS_MEASURE =
  /\bhow (?:long|far|tall|big|high|large|deep|wide)|\b(?:size|height|length|area)\b|길이|높이|면적|크기|넓이|거리|무게|깊이|속도/
const MEASURE = /\d ?(?:[cm]?m\b|k[mg]|[㎞㎢평톤]|미터|킬로|feet|ft|mile|acre|sq)/
/** The start of what is counted: "how many seasons", "몇 명". */
const COUNTED = /(?<=몇 ?)[가-힣]|(?<=how many )[a-z]{3}/
const SPAN_OF_TIME = /\d[년일]? ?[~–-] ?\d/

/** The expected type of answer, from the query's wording. */
export interface ExpectedAnswer {
  kind: AnswerKind | undefined
  /** Set if the query has a superlative. Any superlative may answer it: "the first", "the earliest". */
  superlative: RegExp | undefined
  /** A number with the unit that is asked for. */
  quantity: RegExp | undefined
  /** "1392~1897" tells when something began and ended, with neither word. */
  span: RegExp | undefined
}

export function expectedAnswerOf({ text }: Query): ExpectedAnswer {
  const kind = ANSWER_KINDS.find((each) => ASKS[each].test(text))
  const counted = COUNTED.exec(text)?.[0]
  const measure = ASKS_MEASURE.test(text) ? MEASURE : undefined
  return {
    kind,
    superlative: SUPERLATIVE.test(text) ? SUPERLATIVE : undefined,
    quantity: counted ? new RegExp(String.raw`\d\S{0,2} ?${counted}`) : measure,
    span: kind === 'date' ? SPAN_OF_TIME : undefined,
  }
}

const EXPLAIN =
  /\b(?:explain|describe|compare|differences?|why|how (?:to|do|does|can))\b|설명|어떻게|어떠한|어떤|이유|차이|[이하으되]며|그리고/
const EXPLAIN_WORDS = 10

/** Whether the query asks for an account of several sentences, not for one fact. */
export const wantsExplanation = ({ text }: Query) => text.split(' ').length >= EXPLAIN_WORDS && EXPLAIN.test(text)
