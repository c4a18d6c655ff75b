import { once } from 'node:events'
import { PassThrough } from 'node:stream'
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
  const queue = new PassThrough({
    objectMode: true,
    writableHighWaterMark: MAX_UNREAD_EVENTS,
    readableHighWaterMark: 1,
  })
  let reading = false

  const abort = () => controller.abort(outer?.reason)
  if (outer?.aborted) abort()
  outer?.addEventListener('abort', abort)

  const drain = async () => void (await once(queue, 'drain', { signal }).catch(() => {}))
  const answer = work({
    signal,
    emit: (event) => queue.writable && queue.write(event),
    drained: () => (reading && queue.writableNeedDrain && !signal.aborted ? drain() : undefined),
  })
  const settle = () => {
    outer?.removeEventListener('abort', abort)
    queue.end()
  }
  // This also marks a failure as handled, for a user who only reads the stream.
  answer.then(settle, settle)

  async function* stream(): AsyncGenerator<AskEvent, void> {
    if (reading) throw new DoornoteError('invalid_request', 'The events of an answer can be read only once.')
    reading = true
    try {
      for await (const event of queue) {
        signal.throwIfAborted()
        yield event
      }
      yield { type: 'done', answer: await answer }
    } finally {
      controller.abort()
    }
  }
  return Object.assign(answer, { stream })
}
