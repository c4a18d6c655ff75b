import type { TurnResult } from '../core/event.ts'
import { type Message, textOf } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { SessionStore } from '../runtime/store/session-store.ts'
import { textsOf } from '../tools/private-guard.ts'

// A client that sends an answer back as plain text, as every Chat Completions client does, shows nothing of where it
// came from. So an answer that drew on private sources is remembered by its words, with the public text read for it.

/** Markers and links, which the model and each format write in their own way, and all that is not a word. */
const NOT_WORDS =
  /\[(?:\\.|[^[\]\\]){0,400}\](?:\([^\s()]*\))?|[【［〔][^】］〕]{0,200}[】］〕]|[(（](?:sources?|출처)[\d\s,#:]{1,200}[)）]|https?:\/\/[!-~]+|[^\p{L}\p{N}]/giu
const DOCUMENT_LINK = '](doc://'

/** "Yes." gives nothing away, and stands in other conversations too. */
const TELLING = /\d|.{12}/

/** An answer is known by how it opens, so a long one costs no more than a short one. */
const openingOf = (answer: string) => answer.slice(0, 2000).replace(NOT_WORDS, '').slice(0, 100)
const idOf = (opening: string) => `answer:${opening}`

export async function keepPrivateAnswer(
  { parts, sources }: TurnResult,
  sessionStore: () => SessionStore,
): Promise<void> {
  if (!sources.some((source) => source.private)) return
  const texts = parts.flatMap((part) => (part.type === 'text' ? [part.text] : []))
  const publicTexts = sources.filter((source) => !source.private).flatMap(textsOf)
  // Some clients keep only the words after the last search.
  const openings = [texts.join(''), texts.at(-1) ?? ''].map(openingOf).filter((opening) => TELLING.test(opening))
  await Promise.all([...new Set(openings)].map((opening) => sessionStore().set(idOf(opening), publicTexts)))
}

/** The earlier answers that drew on private sources, and came back without them. */
export async function recallPrivateAnswers(
  messages: readonly Message[],
  sessionStore: () => SessionStore,
): Promise<TurnRequest['privateAnswers']> {
  const answers = messages
    .filter(({ role, parts }) => role === 'assistant' && !parts.some((part) => part.type === 'server_result'))
    .map(({ parts }) => textOf(parts))
    .filter(Boolean)
  if (answers.length === 0) return undefined
  const ids = answers.map((answer) => idOf(openingOf(answer)))
  const kept = (await sessionStore().getMany(ids, { optional: true })) as (string[] | undefined)[]
  // A link to a document tells by itself, also where the answer was edited or has expired.
  const privateTexts = answers.filter((answer, index) => kept[index] || answer.includes(DOCUMENT_LINK))
  return privateTexts.length > 0 ? { privateTexts, publicTexts: kept.flatMap((texts) => texts ?? []) } : undefined
}
