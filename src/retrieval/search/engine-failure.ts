import { DoornoteError, messageOf } from '../../core/error.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import type { CooldownKind } from '../../runtime/retry-policy.ts'

/**
 * - `down`: the engine cannot answer any query, so it goes into cooldown.
 * - `limited`: it is rate limited or out of quota, for `retryAfterSeconds` where it said how long.
 * - `query`: only this query failed. It fails over, and the engine gets no cooldown.
 */
export type FailureKind = CooldownKind | 'query'

/** Why one engine gave no results. The message follows the engine's name, and holds no key and no query. */
export class EngineFailure extends DoornoteError {
  readonly kind: FailureKind

  constructor(message: string, kind: FailureKind = 'down', retryAfterSeconds?: number) {
    super('search_failed', message, { retryAfterSeconds })
    this.kind = kind
  }
}

const MAX_FOREIGN_CHARACTERS = 300

export const unrecognised = () => new EngineFailure('sent a reply that is not a list of search results')

export function unreachable({ origin }: URL, error: unknown): EngineFailure {
  // Where a name has several addresses and all refuse, the error has a code and no message.
  const cause = messageOf(error) || (isObject(error) && error.code)
  return new EngineFailure(`gave no answer at ${origin} (${cause})`)
}

/** The message is ours, because the service's may echo the query or the key, or tell the model to pay. */
export function statusFailure(status: number, wait?: number, body: JsonObject = {}, keyless = false): EngineFailure {
  const code = isObject(body.error) ? body.error.code : (body.tag ?? body.code)
  const cause = typeof code === 'string' && /^[a-z]+(_[a-z]+){0,6}$/i.test(code) ? `${status} ${code}` : status
  if (status < 400) return new EngineFailure(`answered with a redirect (${status}). Set base_url to its final address`)
  // The paid services count by the second or the minute, and the keyless ones by the hour or the day.
  if (status === 429)
    return new EngineFailure(`is rate limited (${cause})`, 'limited', wait ?? (keyless ? undefined : 1))
  if (keyless && status < 404 && status > 400) return new EngineFailure(`refused keyless access (${cause})`)
  if (status === 401 || status === 403) return badKey(cause)
  if ([402, 432, 433].includes(status)) return noCredit(cause)
  if (status === 404) return new EngineFailure('has no search at that address (404). Check base_url')
  if ([400, 413, 414, 422].includes(status)) return new EngineFailure(`refused the request (${cause})`, 'query')
  return new EngineFailure(`failed (${cause})`, wait === undefined ? 'down' : 'limited', wait)
}

export const badKey = (cause: string | number) => new EngineFailure(`refused the key (${cause}). Check api_key`)

export const noCredit = (cause: string | number) =>
  new EngineFailure(`has no credit or quota left (${cause})`, 'limited')

/** External error text, made safe for a log: short, on one line, and without `secrets` in any usual spelling. */
export function redact(text: string, secrets: readonly (string | undefined)[]): string {
  const spellings = secrets.flatMap((secret) => {
    // Hiding a letter or two would garble the text and protect nothing.
    if (!secret || /^\w\w?$/.test(secret)) return []
    const encoded = encodeURIComponent(secret.toWellFormed())
    return [
      secret,
      encoded,
      new URLSearchParams({ '': secret }).toString().slice(1),
      JSON.stringify(secret).slice(1, -1),
    ]
  })
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((safe, spelling) => safe.replaceAll(spelling, '…'), text)
    .slice(0, MAX_FOREIGN_CHARACTERS)
    .replace(/(https?:\/\/)(?:[^\s/]*@)?([^\s/?]*)\S*/g, '$1$2')
    .replace(/[\s\p{Cc}]+/gu, ' ')
}
