import { DoornoteError } from '../../core/error.ts'
import { MEGABYTE } from '../../runtime/store/limits.ts'
import { MAX_BODY_BYTES } from './read-body.ts'

/** Up to this size, a request may use room that larger ones may not, so that a few of those cannot shut everyone out. */
const SMALL_REQUEST_BYTES = MEGABYTE
const ROOM_FOR_SMALL_REQUESTS = 1.5
/** The largest body can count for over twice its size. Only stored history can take a request past this. */
const MAX_REQUEST_BYTES = 3 * MAX_BODY_BYTES

/** One request's share of the budget. */
export interface Reservation {
  /** Adds to it, or fails with `overloaded`. */
  take(bytes: number): void
  release(): void
}

/** Bounds the bytes of all open requests together. Parsing and converting a request takes several times its bytes. */
export function createByteBudget(megabytes: number, onHighLoad: () => void): () => Reservation {
  const limit = megabytes * MEGABYTE
  let total = 0

  function refusalOf(held: number, bytes: number): DoornoteError | undefined {
    const own = held + bytes
    if (own > MAX_REQUEST_BYTES) {
      const message = `With its stored history, the request is over ${MAX_REQUEST_BYTES / MEGABYTE} MB. Start a new conversation.`
      return new DoornoteError('request_too_large', message)
    }
    const room = own <= SMALL_REQUEST_BYTES ? limit * ROOM_FOR_SMALL_REQUESTS : limit
    // A request that is larger than the budget is served when little else is.
    if (total + bytes <= room || total - held <= limit / 8) return undefined
    const message = `The gateway holds as many bytes of requests as it may (${megabytes} MB). Try again shortly.`
    return new DoornoteError('overloaded', message, { retryAfterSeconds: 1 })
  }

  return () => {
    let held = 0
    let released = false
    let refusal: DoornoteError | undefined
    return {
      take(bytes) {
        if (released || bytes === 0) return
        refusal ??= refusalOf(held, bytes)
        if (refusal) throw refusal
        held += bytes
        total += bytes
        if (total > limit / 4) onHighLoad()
      },
      release() {
        if (!released) total -= held
        released = true
      },
    }
  }
}
