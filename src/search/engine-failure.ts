import { DoornoteError } from '../conversation/error.ts'

/**
 * - `down`: the engine cannot answer anyone, so it rests.
 * - `limited`: it asked to be left alone, for `retryAfterSeconds` where it said how long.
 * - `query`: only this search failed, so the engine does not rest.
 */
export type FailureKind = 'down' | 'limited' | 'query'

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

/** Someone else's error text, fit for a log: short, on one line, and without `secrets` in any usual spelling. */
export function redact(text: string, secrets: readonly (string | undefined)[]): string {
  const spellings = secrets.flatMap((secret) => {
    if (!secret) return []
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
    .reduce((rest, spelling) => rest.replaceAll(spelling, '…'), text)
    .slice(0, MAX_FOREIGN_CHARACTERS)
    .replace(/(https?:\/\/)(?:[^\s/]*@)?([^\s/?]*)\S*/g, '$1$2')
    .replace(/[\s\p{Cc}]+/gu, ' ')
}
