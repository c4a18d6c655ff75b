import { DoornoteError } from '../../core/error.ts'
import { groupByHealth } from '../../runtime/retry-policy.ts'
import { EngineFailure } from './engine-failure.ts'
import type { Attempt, ManagedEngine } from './managed-engine.ts'

/** The time left is split into at most this many shares, so that an engine that hangs leaves time for the others. */
const MAX_SHARES = 3

export interface FailoverOptions<Answer> {
  engines: readonly ManagedEngine[]
  merge: boolean
  milliseconds: number
  /** An `EngineFailure` moves on to the next engine. Any other error is the caller's own, and ends the search. */
  ask(engine: ManagedEngine, attempt: Attempt): Promise<Answer>
}

/** The first answer in the engines' order or, when merging, one from each entry that gives one. */
export async function gatherAnswers<Answer>(options: FailoverOptions<Answer>): Promise<Answer[]> {
  const { engines, merge, milliseconds, ask } = options
  const start = performance.now()
  const failures = new Map<ManagedEngine, EngineFailure>()

  async function firstAnswer(chain: readonly ManagedEngine[], deadline: number, mayRetry: boolean): Promise<Answer[]> {
    for (const [index, engine] of chain.entries()) {
      const left = chain.length - index
      const share = (deadline - performance.now()) / Math.min(left, MAX_SHARES)
      try {
        return [await ask(engine, { milliseconds: share, mayRetry: mayRetry && left === 1 })]
      } catch (error) {
        if (!(error instanceof EngineFailure)) throw error
        failures.set(engine, error)
      }
    }
    return []
  }

  async function everyAnswer(chains: ManagedEngine[][]): Promise<Answer[]> {
    // The merge waits for the slowest engine, so each gets only one share of the time.
    const deadline = start + milliseconds / MAX_SHARES
    const outcomes = await Promise.allSettled(chains.map((chain) => firstAnswer(chain, deadline, false)))
    const answers = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : []))
    const refusal = outcomes.find((outcome) => outcome.status === 'rejected')
    if (answers.length === 0 && refusal) throw refusal.reason
    return answers
  }

  const { ready } = groupByHealth(engines)
  const entries = merge ? [...new Set(ready.map(({ entry }) => entry))] : []
  let answers = await (entries.length > 1
    ? everyAnswer(entries.map((entry) => ready.filter((engine) => engine.entry === entry)))
    : firstAnswer(ready, start + milliseconds, true))
  if (answers.length > 0) return answers

  // An engine in cooldown may have recovered, and one that was skipped for a short rate limit can now be waited for.
  const limitedBriefly = (engine: ManagedEngine) =>
    failures.get(engine)?.kind === 'limited' && (entries.length > 1 || engine !== ready.at(-1))
  const lastResorts = engines.filter(
    (engine) => !engine.cooldown.isBlocked && (!failures.has(engine) || limitedBriefly(engine)),
  )
  answers = await firstAnswer(lastResorts, start + milliseconds, true)
  if (answers.length > 0) return answers
  throw allFailed(engines, failures)
}

function allFailed(engines: readonly ManagedEngine[], failures: Map<ManagedEngine, EngineFailure>): DoornoteError {
  const causes = engines.map((engine) => ({ name: engine.name, failure: failures.get(engine) ?? engine.cooldownCause }))
  const reasons = causes.map(({ name, failure }) =>
    `${name} ${failure?.message ?? 'was in cooldown'}`.replace(/\.?$/, '.'),
  )
  if (engines.every(({ keyless }) => keyless)) {
    reasons.push('For dependable search, set SEARXNG_URL or a key such as BRAVE_API_KEY.')
  }
  const waits = causes.flatMap(({ failure }) => (failure?.kind !== 'down' && failure?.retryAfterSeconds) || [])
  const retryAfterSeconds = waits.length === engines.length ? Math.ceil(Math.min(...waits)) : undefined
  return new DoornoteError('search_failed', `The search failed: ${reasons.join(' ')}`, { retryAfterSeconds })
}
