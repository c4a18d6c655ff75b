import { DoornoteError } from '../../core/error.ts'
import type { JsonObject } from '../../core/json.ts'
import type { HttpReply } from '../../runtime/http-client.ts'

/** Returns the same object when it has nothing to change. */
export type BodyTransform = (body: JsonObject) => JsonObject
/** A pattern in an upstream's error message, and the change to the request that avoids the error. */
export type Workaround = [pattern: RegExp, transform: BodyTransform]

/** Sends `first`. After each error it sends what `adapt` returns, or throws the error if that is undefined. */
export async function sendAdapting<Attempt>(
  first: Attempt,
  send: (attempt: Attempt) => Promise<HttpReply>,
  adapt: (attempt: Attempt, error: DoornoteError) => Attempt | undefined,
): Promise<{ attempt: Attempt; reply: HttpReply }> {
  try {
    return { attempt: first, reply: await send(first) }
  } catch (error) {
    // Only the upstream's own messages say what to change. A timeout or a connection error has our wording.
    const isUpstreams = error instanceof DoornoteError && ['upstream_refused', 'context_overflow'].includes(error.code)
    const next = isUpstreams ? adapt(first, error) : undefined
    if (!next) throw error
    return sendAdapting(next, send, adapt)
  }
}

export const isBadRequest = ({ code, status }: DoornoteError) => code === 'upstream_refused' && status === 400

/** The body after the first workaround that matches `message` and changes something. */
export function applyWorkaround(body: JsonObject, message: string, workarounds: readonly Workaround[]) {
  return workarounds
    .map(([pattern, transform]) => (pattern.test(message) ? transform(body) : body))
    .find((changed) => changed !== body)
}

export const without =
  (...keys: string[]): BodyTransform =>
  (body) =>
    keys.some((key) => body[key] !== undefined)
      ? Object.fromEntries(Object.entries(body).filter(([key]) => !keys.includes(key)))
      : body
