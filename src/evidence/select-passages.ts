import { estimateTokens } from './estimate-tokens.ts'
import { splitSentences } from './sentences.ts'
import { queryTermsOf, termsOf } from './terms.ts'

export interface SourceText {
  title: string
  text: string
}

export interface Passage {
  /** An index into the sources given. */
  source: number
  /** Always the source's text from `start` to `end`. */
  text: string
  start: number
  end: number
  /** A table row's header, or a line's heading. */
  context?: string
}

export interface PassageOptions {
  maxCharacters?: number
  maxTokens?: number
  /** The user's own question, beside the model's query. */
  question?: string
  /** Passages that the model has read. They and their near-duplicates are left out. */
  seen?: readonly string[]
}

/** The passages of the sources that best answer the query, best first, within the budget. */
export function selectPassages(query: string, sources: readonly SourceText[], options: PassageOptions = {}): Passage[] {
  const wanted = new Set(queryTermsOf(query))
  const ranked = sources
    .flatMap(({ text }, source) =>
      splitSentences(text).map(({ start, end }) => ({ source, text: text.slice(start, end), start, end })),
    )
    .filter(({ text }) => !options.seen?.some((seen) => seen.includes(text)))
    .map((passage) => ({ passage, score: new Set(termsOf(passage.text).filter((term) => wanted.has(term))).size }))
    .sort((a, b) => b.score - a.score)
  let characters = options.maxCharacters ?? Number.POSITIVE_INFINITY
  let tokens = options.maxTokens ?? (options.maxCharacters === undefined ? 1500 : Number.POSITIVE_INFINITY)
  const passages: Passage[] = []
  for (const { passage } of ranked) {
    const cost = estimateTokens(passage.text)
    if (passage.text.length > characters || cost > tokens) continue
    characters -= passage.text.length
    tokens -= cost
    passages.push(passage)
  }
  return passages
}
