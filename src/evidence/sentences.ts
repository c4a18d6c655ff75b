export interface Span {
  start: number
  end: number
}

const SENTENCE =
  /\S.*?(?:(?<!\b(?:[A-Z]|Mrs?|Dr|St|vs|e\.g|i\.e|^\d+))[.!?]["')”’]*(?=\s+[^a-z\s])|[。！？]|(?=\s*$))/gm

/** The sentences of a Markdown text, in order, without the white space around them. */
export function splitSentences(text: string): Span[] {
  return Array.from(text.matchAll(SENTENCE), (match) => ({ start: match.index, end: match.index + match[0].length }))
}
