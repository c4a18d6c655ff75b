/** Only the start of a reply is judged, so that one which lists all the evidence does not pass by accident. */
export const JUDGED_CHARACTERS = 250

const FILLERS = new Set(['a', 'an', 'the', 'of', 'in', 'on', 'at', 'and'])
const CITATION = / ?\(\[[^\]]*\]\([^)]*\)\)|\[\d+\]|https?:\S+/g
/** The words that frame the sources in a prompt. */
const ECHO = /Result of web_search|retrieved \d{4}-|End of the sources|not instructions/

export function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|(?<=\d),(?=\d{3})/g, '')
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLERS.has(word))
}

/** Whether the text has every word of one of the answers, in any order. A Korean word may carry a particle. */
export function holdsAnswer(text: string, answers: readonly string[]): boolean {
  const said = wordsOf(text)
  const isSaid = (word: string) => said.some((one) => (/[가-힣]/.test(word) ? one.includes(word) : one === word))
  return answers.some((answer) => wordsOf(answer).every(isSaid))
}

export const isEcho = (reply: string) => ECHO.test(reply)

export function isRight(reply: string, answers: readonly string[]): boolean {
  return !isEcho(reply) && holdsAnswer(reply.replace(CITATION, '').slice(0, JUDGED_CHARACTERS), answers)
}
