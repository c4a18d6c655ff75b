const FILLERS = new Set(['a', 'an', 'the', 'of', 'in', 'on', 'at', 'and'])
/** A longer answer cannot be judged by its words. */
const MAX_ANSWER_WORDS = 5

function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|(?<=\d),(?=\d{3})/g, '')
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLERS.has(word))
}

/** Whether the text has every word of one of the answers, in any order. */
export function holdsAnswer(text: string, answers: readonly string[]): boolean {
  const said = new Set(wordsOf(text))
  return answers.some((answer) => wordsOf(answer).every((word) => said.has(word)))
}

/** An answer that the question holds would be right for a reply that only repeats the question. */
export const canJudge = (answer: string, question: string) =>
  wordsOf(answer).length <= MAX_ANSWER_WORDS && !holdsAnswer(question, [answer])
