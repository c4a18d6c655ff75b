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
  /** Whether the engine itself can filter by this search's domain rules. */
  keepsRules(engine: ManagedEngine): boolean
}

/**
 * The first answer in the engines' order or, when merging, one from each entry that gives one. An answer that the
 * domain rules emptied moves on to the engines that can keep those rules.
 */
export async function gatherAnswers<Answer extends { filteredOut?: boolean }>(
  options: FailoverOptions<Answer>,
): Promise<Answer[]> {
  const { engines, merge, milliseconds, ask, keepsRules } = options
  const start = performance.now()
  const failures = new Map<ManagedEngine, EngineFailure>()
  const emptied = new Map<ManagedEngine, Answer>()

  async function firstAnswer(chain: readonly ManagedEngine[], deadline: number, mayRetry: boolean): Promise<Answer[]> {
    for (const [index, engine] of chain.entries()) {
      if (emptied.size > 0 && !keepsRules(engine)) {
        failures.set(engine, new EngineFailure('cannot filter by these domains', 'query'))
        continue
      }
      const left = chain.length - index
      const share = (deadline - performance.now()) / Math.min(left, MAX_SHARES)
      try {
        const answer = await ask(engine, { milliseconds: share, mayRetry: mayRetry && left === 1 })
        if (!answer.filteredOut) return [answer]
        emptied.set(engine, answer)
        failures.set(engine, new EngineFailure('found only pages outside the domain rules', 'query'))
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
  // If every engine that could keep the rules has failed, "no results" would hide that failure.
  const keepers = engines.filter(keepsRules)
  const isEmpty = keepers.length === 0 || keepers.some((engine) => emptied.has(engine))
  if (emptied.size > 0 && isEmpty) return [...emptied.values()]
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
