import type { TurnResult } from '../../core/event.ts'
import { type Message, textOf } from '../../core/message.ts'
import type { TurnRequest } from '../../core/request.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import { textsOf } from './conversation-history.ts'

// An answer that comes back as plain text, as in Chat Completions, carries no sources. So an answer that used private
// sources is stored under its first words, together with the public text that was read for it.

/** Citation markers and links, which differ between the model and each format, and all other non-word characters. */
const NOT_WORDS =
  /\[(?:\\.|[^[\]\\]){0,400}\](?:\([^\s()]*\))?|[【［〔][^】］〕]{0,200}[】］〕]|[(（](?:sources?|출처)[\d\s,#:]{1,200}[)）]|https?:\/\/[!-~]+|[^\p{L}\p{N}]/giu
const DOCUMENT_LINK = '](doc://'

/** A very short answer such as "Yes." reveals nothing, and also occurs in other conversations. */
const DISTINCTIVE = /\d|.{12}/

/** An answer is identified by its prefix, so the cost does not grow with its length. */
const prefixOf = (answer: string) => answer.slice(0, 2000).replace(NOT_WORDS, '').slice(0, 100)
const idOf = (prefix: string) => `answer:${prefix}`

export async function keepPrivateAnswer(
  { parts, sources }: TurnResult,
  sessionStore: () => SessionStore,
): Promise<void> {
  if (!sources.some((source) => source.private)) return
  const texts = parts.flatMap((part) => (part.type === 'text' ? [part.text] : []))
  const publicTexts = sources.filter((source) => !source.private).flatMap(textsOf)
  // Some clients keep only the words after the last search.
  const prefixes = [texts.join(''), texts.at(-1) ?? ''].map(prefixOf).filter((prefix) => DISTINCTIVE.test(prefix))
  await Promise.all([...new Set(prefixes)].map((prefix) => sessionStore().set(idOf(prefix), publicTexts)))
}

/** The earlier answers that used private sources and came back without those sources. */
export async function recallPrivateAnswers(
  messages: readonly Message[],
  sessionStore: () => SessionStore,
): Promise<TurnRequest['privateAnswers']> {
  const answers = messages
    .filter(({ role, parts }) => role === 'assistant' && !parts.some((part) => part.type === 'server_result'))
    .map(({ parts }) => textOf(parts))
    .filter(Boolean)
  if (answers.length === 0) return undefined
  const ids = answers.map((answer) => idOf(prefixOf(answer)))
  const kept = (await sessionStore().getMany(ids, { optional: true })) as (string[] | undefined)[]
  // A link to a document marks the answer as private, even if it was edited or its record has expired.
  const privateTexts = answers.filter((answer, index) => kept[index] || answer.includes(DOCUMENT_LINK))
  return privateTexts.length > 0 ? { privateTexts, publicTexts: kept.flatMap((texts) => texts ?? []) } : undefined
}
