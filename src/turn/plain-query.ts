import { parseObject } from '../core/json.ts'
import { type Message, textOf } from '../core/message.ts'
import { queryTermsOf } from '../evidence/terms.ts'

const MAX_QUERY_WORDS = 12
const MAX_QUERY_LENGTH = 100
const CONTEXT_MESSAGES = 4
const CONTEXT_LENGTH = 1000
const OFFER_TO_DECLINE =
  ' If that message asks for no facts at all (a greeting, thanks, or a request to write or edit text), write only NONE.'
/** The word that was asked for, and how models paraphrase it. A query may start with "none" or "no" too. */
const DECLINES =
  /^\W*(?:none|n\/a|no[ _-]?(?:web )?(?:search|query)(?: (?:is )?(?:needed|required|necessary))?|없음|검색 ?(?:어 ?없음|불필요|필요 ?없음))(?:[.!\]>]*|[.!:]\s.*|\s[(-].*)$/i

/** Asks for a search query in plain text, of a model that cannot or will not call a tool. */
export function queryPrompt(messages: readonly Message[], today: string, mayDecline = false): Message[] {
  const conversation = messages
    .filter(({ role }) => role !== 'system')
    .map(({ role, parts }) => ({ role, text: textOf(parts).trim().slice(-CONTEXT_LENGTH).toWellFormed() }))
    .filter(({ text }) => text)
    .slice(-CONTEXT_MESSAGES)
    .map(({ role, text }) => `${role}: ${text}`)
    .join('\n')
  const text = `${conversation}\n\nToday is ${today}. Write one web search query for the user's last message: a few keywords in its language, and nothing else.${mayDecline ? OFFER_TO_DECLINE : ''}`
  return [{ role: 'user', parts: [{ type: 'text', text }] }]
}

export const declinesSearch = (reply: string) => DECLINES.test(queryIn(reply))

function isShortQuery(text: string): boolean {
  return text.length <= MAX_QUERY_LENGTH && text.split(/\s+/).length <= MAX_QUERY_WORDS && !/\n|[.?!。] +\S/.test(text)
}

/**
 * The query in the model's reply. If the reply has no usable one, the question is used when it is itself a short
 * query. A longer question is never sent whole.
 */
export function queryFrom(reply: string, question: string): string {
  const query = queryIn(reply)
  const short = isShortQuery(question)
  if (query && isShortQuery(query) && !(short && isOffTopic(query, question))) return query
  if (short) return question
  const firstSentence = (query || queryIn(askingSentence(question))).split(/(?<=[.?!。]) /, 1)[0] ?? ''
  return firstSentence.split(/\s+/).slice(0, MAX_QUERY_WORDS).join(' ').slice(0, MAX_QUERY_LENGTH).toWellFormed()
}

/** Without a query from the model, the last sentence with a question mark is the best guess. */
function askingSentence(question: string): string {
  return question.split(/(?<=[.?!。])\s+|\n/).findLast((sentence) => sentence.trimEnd().endsWith('?')) ?? question
}

function queryIn(reply: string): string {
  const asJson = parseObject(reply)?.query
  const lines = (typeof asJson === 'string' ? asJson : reply).split('\n').map((line) => line.trim())
  const line = lines.find((line) => /[\p{L}\p{N}]/u.test(line) && !line.endsWith(':') && !line.startsWith('```')) ?? ''
  return line
    .replace(/^(?:[-*]|\d\.) |^(?:(?:web )?search )?(?:query|검색어|user): */i, '')
    .replace(/^["'`“*]+|["'`”*]+$/g, '')
}

/** Weak models answer, greet or apologise when asked for a query: a whole sentence with none of the question in it. */
function isOffTopic(query: string, question: string): boolean {
  const asked = new Set(queryTermsOf(question))
  return /[.!]$/.test(query) && !queryTermsOf(query).some((term) => asked.has(term))
}
