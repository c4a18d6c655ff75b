import type { JsonObject } from '../../../../core/json.ts'
import type { ReplyChannel } from '../../served-format.ts'
import { frame } from '../wire.ts'

export const IN_PROGRESS = { status: 'in_progress', error: null, incomplete_details: null, usage: null }
const BEGUN = { ...IN_PROGRESS, output: [] }

/** Writes a response's events, numbered, with `response.created` first. Without a channel it writes nothing. */
export class EventStream {
  sequence = 0
  readonly #channel: ReplyChannel | undefined
  /** The head as JSON without its closing brace. It echoes the tools, so it is written out only once. */
  readonly #head: string
  /** Kept out of the head, since the last event says whether the response was really stored. */
  readonly #store: unknown

  constructor(head: JsonObject, channel: ReplyChannel | undefined) {
    this.#channel = channel
    this.#store = head.store
    this.#head = channel ? JSON.stringify({ ...head, store: undefined }).slice(0, -1) : ''
  }

  begin(): void {
    if (this.sequence > 0 || !this.#channel) return
    this.snapshot('response.created', BEGUN)
    this.snapshot('response.in_progress', BEGUN)
  }

  snapshot(type: string, state: JsonObject): void {
    this.#channel?.write(
      frame(
        type,
        this.sequence++,
        `"response":${this.#head},${JSON.stringify({ store: this.#store, ...state }).slice(1)}`,
      ),
    )
  }

  /** `place` is the JSON text of the fields that identify the event's item and part. */
  send(type: string, place: string, fields?: JsonObject): void {
    this.#channel?.write(
      frame(type, this.sequence++, fields ? `${place},${JSON.stringify(fields).slice(1, -1)}` : place),
    )
  }

  /** As `send`, for the events that come once a token: it builds no object. */
  delta(type: string, place: string, text: string): void {
    this.#channel?.write(frame(type, this.sequence++, `${place},"delta":${JSON.stringify(text)}`))
  }
}
