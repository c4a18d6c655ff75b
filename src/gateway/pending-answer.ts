import { EventEmitter, once } from 'node:events'
import { DoornoteError } from '../core/error.ts'
import type { Answer, AskEvent } from './answer.ts'

/** With this many events unread, reading of the model's stream pauses. */
export const MAX_UNREAD_EVENTS = 64

/** An answer in progress. Await it, read its events, or both. */
export interface PendingAnswer extends Promise<Answer> {
  /** Every event from the start, once. A slow reader slows the model, and leaving the loop stops the turn. */
  stream(): AsyncGenerator<AskEvent, void>
}

export interface Listener {
  emit(event: AskEvent): void
  drained(): Promise<void> | undefined
  signal: AbortSignal
}

/** Starts `work` at once. Any error in it, bad arguments included, rejects both the promise and the stream. */
export function startAnswer(given: unknown, work: (listener: Listener) => Promise<Answer>): PendingAnswer {
  const controller = new AbortController()
  const { signal } = controller
  const outer = given instanceof AbortSignal ? given : undefined
  const queue = new EventEmitter().setMaxListeners(0)
  const unread: AskEvent[] = []
  let reading = false
  let settled = false

  const abort = () => controller.abort(outer?.reason)
  if (outer?.aborted) abort()
  outer?.addEventListener('abort', abort)
  signal.addEventListener('abort', () => queue.emit('drain'))

  const answer = work({
    signal,
    emit(event) {
      unread.push(event)
      queue.emit('readable')
    },
    drained: () =>
      reading && unread.length >= MAX_UNREAD_EVENTS && !signal.aborted
        ? once(queue, 'drain').then(() => {})
        : undefined,
  })
  const settle = () => {
    settled = true
    outer?.removeEventListener('abort', abort)
    queue.emit('readable')
  }
  // This also marks a failure as handled, for a user who only reads the stream.
  answer.then(settle, settle)

  async function* stream(): AsyncGenerator<AskEvent, void> {
    if (reading) throw new DoornoteError('invalid_request', 'The events of an answer can be read only once.')
    reading = true
    try {
      while (unread.length > 0 || !settled) {
        signal.throwIfAborted()
        const event = unread.shift()
        if (unread.length === 0) queue.emit('drain')
        if (event) yield event
        else await once(queue, 'readable')
      }
      yield { type: 'done', answer: await answer }
    } finally {
      controller.abort()
    }
  }
  return Object.assign(answer, { stream })
}
