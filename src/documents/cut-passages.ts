import { cutToTokens, estimateTokens } from '../evidence/estimate-tokens.ts'
import { type Span, splitSentences } from '../evidence/sentences.ts'

export const MAX_PASSAGE_TOKENS = 200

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
export function cutPassages(text: string): string[] {
  if (estimateTokens(text) <= MAX_PASSAGE_TOKENS) return text.trim() ? [text.trim()] : []
  const passages: string[] = []
  let start = 0
  let end = 0
  let tokens = 0
  for (const sentence of splitSentences(text)) {
    for (const piece of piecesOf(text, sentence)) {
      const cost = estimateTokens(text.slice(end, piece.end))
      const newParagraph = text.slice(end, piece.start).includes('\n\n')
      if (tokens + cost > MAX_PASSAGE_TOKENS || (newParagraph && tokens > MAX_PASSAGE_TOKENS / 2)) {
        passages.push(text.slice(start, end))
        start = end
        tokens = 0
      }
      end = piece.end
      tokens += cost
    }
  }
  passages.push(text.slice(start))
  return passages.map((passage) => passage.trim()).filter(Boolean)
}
