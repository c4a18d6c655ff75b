import { hash } from 'node:crypto'
import { type Message, type Part, textOf } from '../core/message.ts'
import { withClientCalls } from '../models/formats/with-client-calls.ts'
import type { Caller } from '../runtime/access/caller.ts'
import type { SessionStore } from '../runtime/store/session-store.ts'

/** An answer is looked up by this much of its start, so that one which was cut or added to is still found. */
const ID_CHARACTERS = 160
/** How many of the user's messages before an answer tell its conversation from another. */
const COMPARED_QUESTIONS = 1000
/** Some chat programs put the model's reasoning in front of the answer. */
const REASONING = /^\s*<(think|details)\b.*?<\/\1>/s

interface StoredTurn {
  parts: Part[]
  /** The text that the client was shown, as `lettersOf` gives it. */
  shown: string
  /** A hash of each of the user's messages before it. */
  questions: string[]
  /** The collections that it searched. */
  collections: readonly string[]
}

/** Clients trim, re-space and re-format an answer, and leave its letters and digits alone. */
const lettersOf = (text: string) => text.normalize('NFC').replace(/[^\p{L}\p{N}]+/gu, '')

const callsIn = (parts: readonly Part[]) => parts.filter((part) => part.type === 'tool_call')

/**
 * The searched turns of a conversation whose client sends back only text. Each is stored for the caller's key, under
 * the user's question and the start of the answer, or under the id of its first call to a client's tool.
 */
export class EarlierTurns {
  readonly #messages: readonly Message[]
  readonly #sessionStore: SessionStore
  #hashes: (string | undefined)[] | undefined

  constructor(messages: readonly Message[], sessionStore: SessionStore) {
    this.#messages = messages
    this.#sessionStore = sessionStore
  }

  /** The conversation, with each stored turn as the model saw it. A turn that is not found stays as it came. */
  async restore(caller: Caller): Promise<Message[]> {
    const messages = [...this.#messages]
    const answers = messages.flatMap((message, at) => {
      const { role, parts } = message
      // A client that declared only the fetch tool sends back its results, and not those of a search.
      const hasSearch = parts.some((part) => part.type === 'server_result' && part.tool !== 'fetch_url')
      if (role !== 'assistant' || hasSearch) return []
      const said = lettersOf(textOf(parts).replace(REASONING, ''))
      return [{ message, at, said, id: this.#idOf(parts, said, at) }]
    })
    if (answers.length === 0) return messages
    const ids = answers.map(({ id }) => id)
    const turns = (await this.#sessionStore.getMany(ids, { optional: true })) as (StoredTurn | undefined)[]
    answers.forEach(({ message, at, said }, index) => {
      const turn = turns[index]
      if (!turn?.collections.every((name) => caller.mayReadCollection(name))) return
      const calls = callsIn(message.parts)
      if (calls.length === 0 && !this.#isSameConversation(turn, said, at)) return
      const parts = said === turn.shown ? withClientCalls(turn.parts, calls) : withSearchesOf(turn, message.parts)
      messages[at] = { ...message, parts }
    })
    return messages
  }

  /** Stores the turn that answers the conversation, unless it called no server tool. */
  async save(parts: readonly Part[], shownText: string, collections: readonly string[] = []): Promise<void> {
    const results = parts.filter((part) => part.type === 'server_result')
    if (results.length === 0) return
    const shown = lettersOf(shownText)
    const at = this.#messages.length
    await this.#sessionStore.set(this.#idOf(parts, shown, at), {
      // A fetch's `content` is the whole page. The model read only `text`.
      parts: parts.map((part) =>
        part.type === 'server_result' && part.tool === 'fetch_url' ? { ...part, content: undefined } : part,
      ),
      shown,
      questions: this.#questionsBefore(at),
      collections: results.some(({ tool }) => tool === 'search_documents') ? collections : [],
    } satisfies StoredTurn)
  }

  #idOf(parts: readonly Part[], answer: string, at: number): string {
    const [call] = callsIn(parts)
    if (call) return `text-turn:${call.id}`
    const question = this.#questionHashes.findLast((each, index) => index < at && each)
    return `text-turn:${question}:${answer.slice(0, ID_CHARACTERS)}`
  }

  /** A client may drop old messages, but one that the turn never saw belongs to another conversation. */
  #isSameConversation({ shown, questions }: StoredTurn, said: string, at: number): boolean {
    const known = new Set(questions)
    return (
      (shown.startsWith(said) || said.startsWith(shown)) && this.#questionsBefore(at).every((each) => known.has(each))
    )
  }

  #questionsBefore(at: number): string[] {
    const hashes = this.#questionHashes.slice(0, at).filter((each) => each !== undefined)
    return hashes.slice(-COMPARED_QUESTIONS)
  }

  /** For each message, a short hash if it is the user's text. */
  get #questionHashes() {
    this.#hashes ??= this.#messages.map(({ role, parts }) => {
      const text = role === 'user' && textOf(parts).normalize('NFC').replace(/\s+/g, '')
      return text ? hash('sha256', text, 'base64url').slice(0, 12) : undefined
    })
    return this.#hashes
  }
}

/** An answer whose text the client has changed, after the stored turn's server calls and results. */
function withSearchesOf({ parts }: StoredTurn, given: readonly Part[]): Part[] {
  const end = parts.findLastIndex((part) => part.type === 'server_result') + 1
  const searches = parts.slice(0, end).filter((part) => part.type !== 'text' && part.type !== 'tool_call')
  return [...searches, ...given.filter((part) => part.type !== 'server_call' && part.type !== 'server_result')]
}
