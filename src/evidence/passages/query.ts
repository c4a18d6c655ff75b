import { queryTermsOf } from '../terms.ts'
import { foldText, LETTER, scriptOf } from '../words.ts'
import { hideAddresses } from './addresses.ts'

/** Of a longer query or question, the start and the end are read: that is where people put what they ask. */
export const MAX_QUERY_CHARACTERS = 1000
/** A term of the user's question counts for this much beside one of the query. */
const QUESTION_WEIGHT = 0.5
/** A lone syllable or character says less than a pair. */
const SINGLE_WEIGHT = 0.5

export type AnswerKind = keyof typeof ASKS

const ASKS = {
  date: /^when\b|\bwhen (?:is|was|were|did|do|does|will)\b|\b(?:what|which) (?:year|date|day|month|time)\b|\bdate\b|언제|몇 ?[년월]|[연년]도|날짜|시기|생일|[일날해]은\??$|时候|哪一?年|いつ|何年/,
  number:
    /\bhow (?:many|much|long|old|far|tall|big|high|large|fast|often)\b|\b(?:number|percent(?:age)?|rate|population|price|cost|size|age)\b|몇|얼마|인구|면적|높이|길이|가격|多少|いくら/,
  person: /\bwho(?:m|se)?\b|\bname\b|누구|누가|이름|사람은|인물은|[谁誰]/,
  place: /\bwhere\b|\b(?:what|which) (?:country|city|state)\b|어디|어느 (?:나라|지역|도시)|곳은|哪[里裡]|どこ/,
  reason: /\bwhy\b|\b(?:reason|cause|purpose)\b|왜|이유|원인|为什么|なぜ/,
}
const ANSWER_KINDS = Object.keys(ASKS) as AnswerKind[]

export interface Query {
  /** Each term once, in the order written, those of the query before those of the question. */
  terms: string[]
  weights: number[]
  /** How many of the terms are the query's own. */
  ownTerms: number
  /** The query and the question, folded. */
  text: string
}

function bounded(text: string): string {
  const half = MAX_QUERY_CHARACTERS / 2
  return hideAddresses(text.length > MAX_QUERY_CHARACTERS ? `${text.slice(0, half)} ${text.slice(-half)}` : text)
}

export function readQuery(query: string, question = ''): Query {
  const [asked, alsoAsked] = [bounded(query), bounded(question)]
  const unique = new Set(queryTermsOf(asked))
  const ownTerms = unique.size
  for (const term of queryTermsOf(alsoAsked)) unique.add(term)
  const terms = [...unique]
  const weights = terms.map((term, index) => {
    const single = term.length === 1 && scriptOf(term.charCodeAt(0)) !== LETTER
    return (index < ownTerms ? 1 : QUESTION_WEIGHT) * (single ? SINGLE_WEIGHT : 1)
  })
  return { terms, weights, ownTerms, text: foldText(`${asked} ${alsoAsked}`).trim() }
}

/** What kind of answer the query asks for, if its wording tells. */
export const answerKindOf = ({ text }: Query) => ANSWER_KINDS.find((kind) => ASKS[kind].test(text))
