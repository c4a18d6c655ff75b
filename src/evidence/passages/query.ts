import { type QueryWord, queryWordsOf } from '../terms.ts'
import { foldText } from '../words.ts'
import { hideUrls } from './hide-urls.ts'

/** Of a longer query or question, the start and the end are read: that is where people put what they ask. */
export const MAX_QUERY_CHARACTERS = 1000
/** A term of the user's question counts for this much beside one of the query. */
const QUESTION_WEIGHT = 0.5
/** A single syllable or character is less informative than a bigram. */
const SINGLE_WEIGHT = 0.5
/** These terms describe the type of answer, and seldom occur in the answer itself. */
const ANSWER_TYPE_TERMS: ReadonlySet<string> = new Set(
  `name call mean describ explain list kind type exampl various year date get use happen locat
  이름 사람 인물 이유 연도 년도 날짜 나라 위치 시기 종류 방법 특징 내용`.split(/\s+/),
)
const ANSWER_TYPE_WEIGHT = 0.4

export interface Query {
  /** Each term once, in the order written, those of the query before those of the question. */
  terms: string[]
  weights: number[]
  /** For each word, the indexes of the terms that spell it out. */
  words: number[][]
  /** The words as they were written, of the query and of the question. */
  written: [QueryWord[], QueryWord[]]
  /** How many of the terms are the query's own. */
  ownTerms: number
  /** The query and the question, folded. */
  text: string
}

function bounded(text: string): string {
  const half = MAX_QUERY_CHARACTERS / 2
  return foldText(hideUrls(text.length > MAX_QUERY_CHARACTERS ? `${text.slice(0, half)} ${text.slice(-half)}` : text))
}

export function readQuery(query: string, question = ''): Query {
  const [asked, alsoAsked] = [bounded(query), bounded(question)]
  const indexes = new Map<string, number>()
  const weights: number[] = []
  const words: number[][] = []
  const add = (written: QueryWord[], worth: number) => {
    for (const { terms: word } of written) {
      const asking = word.length < 3 && ANSWER_TYPE_TERMS.has(word.at(-1) ?? '')
      // A long Korean word has many pairs, but is still one word.
      const weight = (worth * (asking ? ANSWER_TYPE_WEIGHT : 1)) / Math.sqrt(Math.max(1, word.length - 1))
      const spelling: number[] = []
      for (const term of word) {
        const index = indexes.get(term) ?? indexes.size
        const single = word.length > 1 && term.length === 1
        indexes.set(term, index)
        weights[index] = Math.max(weight * (single ? SINGLE_WEIGHT : 1), weights[index] ?? 0)
        if (!single) spelling.push(index)
      }
      words.push(spelling)
    }
  }
  const written: Query['written'] = [queryWordsOf(asked), queryWordsOf(alsoAsked)]
  add(written[0], 1)
  const ownTerms = indexes.size
  add(written[1], QUESTION_WEIGHT)
  return { terms: [...indexes.keys()], weights, words, written, ownTerms, text: `${asked} ${alsoAsked}`.trim() }
}
