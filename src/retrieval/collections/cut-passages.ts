import { cutToTokens, estimateTokens } from '../../evidence/estimate-tokens.ts'
import { type Span, splitSentences } from '../../evidence/sentences.ts'

export interface CutPassage {
  text: string
  /** The header row of the table in which the passage starts, where an earlier passage holds that row. */
  context?: string | undefined
}

export const MAX_PASSAGE_TOKENS = 200
const TABLE_RULE = /^\|[\s|:-]+$/

/** A sentence as it is or, where it is longer than a passage, in pieces that end between words. */
function* piecesOf(text: string, { start, end }: Span): Generator<Span> {
  while (start < end) {
    const head = cutToTokens(text.slice(start, Math.min(end, start + MAX_PASSAGE_TOKENS * 10)), MAX_PASSAGE_TOKENS)
    const space = start + head.length < end ? head.lastIndexOf(' ') : -1
    const length = space > 0 ? space : head.length
    yield { start, end: start + length }
    start += length
  }
}

/** Cuts a section into verbatim passages of whole sentences. A passage that is half full ends with its paragraph. */
export function cutPassages(text: string): CutPassage[] {
  const passages: CutPassage[] = []
  let start = 0
  let end = 0
  let tokens = 0
  let previous = ''
  let header: string | undefined
  let context: string | undefined
  const fits = text.length < MAX_PASSAGE_TOKENS * 10 && estimateTokens(text) <= MAX_PASSAGE_TOKENS
  for (const span of fits ? [] : splitSentences(text)) {
    const sentence = text.slice(span.start, span.end)
    const newParagraph = text.slice(end, span.start).includes('\n\n')
    if (newParagraph || sentence[0] !== '|') header = undefined
    else if (TABLE_RULE.test(sentence)) header = cutToTokens(previous, MAX_PASSAGE_TOKENS)
    previous = sentence
    for (const piece of piecesOf(text, span)) {
      const cost = estimateTokens(text.slice(end, piece.end))
      if (
        tokens + cost > MAX_PASSAGE_TOKENS ||
        (newParagraph && end <= span.start && tokens > MAX_PASSAGE_TOKENS / 2)
      ) {
        passages.push({ text: text.slice(start, end).trim(), context })
        start = end
        tokens = 0
        context = header
      }
      end = piece.end
      tokens += cost
    }
  }
  passages.push({ text: text.slice(start).trim(), context })
  return passages.filter((passage) => passage.text)
}
