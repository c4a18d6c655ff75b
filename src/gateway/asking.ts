import { DoornoteError } from '../core/error.ts'
import type { Answer, AskEvent } from './answer.ts'

/** With this many events unread, the model's stream is not read on. */
export const MAX_UNREAD_EVENTS = 64

/** An answer on its way. Await it, read its events, or both. */
export interface Asking extends Promise<Answer> {
  /** Every event from the start, once. A slow reader slows the model, and leaving the loop stops the turn. */
  stream(): AsyncGenerator<AskEvent, void>
}

export interface Listener {
  emit(event: AskEvent): void
  drained(): Promise<void> | undefined
  signal: AbortSignal
}

/** Lets one side sleep until the other has done something. */
function createBell() {
  let ring: (() => void) | undefined
  let rung: Promise<void> | undefined
  return {
    wait() {
      rung ??= new Promise((resolve) => {
        ring = resolve
      })
      return rung
    },
    ring() {
      ring?.()
      rung = undefined
    },
  }
}

/** Starts `work` at once. Whatever goes wrong in it, bad arguments included, comes out of the promise and the stream. */
export function startAsking(given: unknown, work: (listener: Listener) => Promise<Answer>): Asking {
  const controller = new AbortController()
  const { signal } = controller
  const outer = given instanceof AbortSignal ? given : undefined
  const [written, read] = [createBell(), createBell()]
  const unread: AskEvent[] = []
  let reading = false
  let settled = false

  const abort = () => controller.abort(outer?.reason)
  if (outer?.aborted) abort()
  outer?.addEventListener('abort', abort)
  signal.addEventListener('abort', read.ring)

  const answer = work({
    signal,
    emit(event) {
      unread.push(event)
      written.ring()
    },
    drained: () => (reading && unread.length >= MAX_UNREAD_EVENTS && !signal.aborted ? read.wait() : undefined),
  })
  const settle = () => {
    settled = true
    outer?.removeEventListener('abort', abort)
    written.ring()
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
        if (unread.length === 0) read.ring()
        if (event) yield event
        else await written.wait()
      }
      yield { type: 'done', answer: await answer }
    } finally {
      controller.abort()
    }
  }
  return Object.assign(answer, { stream })
}
