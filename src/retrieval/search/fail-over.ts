import { DoornoteError } from '../../core/error.ts'
import { EngineFailure } from './engine-failure.ts'
import type { Member } from './roster.ts'
import type { Attempt } from './tended-engine.ts'

/** An engine that hangs may take one part in this many of the time left, so that others still get their turn. */
const MAX_SHARES = 3

export interface Plan<Answer> {
  members: readonly Member[]
  merge: boolean
  milliseconds: number
  /** An `EngineFailure` moves on to the next engine. Any other error is the caller's own, and ends the search. */
  ask(member: Member, attempt: Attempt): Promise<Answer>
}

/** The first answer in the members' order or, when merging, one from each entry that gives one. */
export async function gatherAnswers<Answer>({ members, merge, milliseconds, ask }: Plan<Answer>): Promise<Answer[]> {
  const start = performance.now()
  const failures = new Map<Member, EngineFailure>()

  async function firstAnswer(line: readonly Member[], deadline: number, patient: boolean): Promise<Answer[]> {
    for (const [index, member] of line.entries()) {
      const left = line.length - index
      const share = (deadline - performance.now()) / Math.min(left, MAX_SHARES)
      try {
        return [await ask(member, { milliseconds: share, patient: patient && left === 1 })]
      } catch (error) {
        if (!(error instanceof EngineFailure)) throw error
        failures.set(member, error)
      }
    }
    return []
  }

  async function everyAnswer(lines: Member[][]): Promise<Answer[]> {
    // The answers in hand wait for the slowest engine, so it gets only one share.
    const deadline = start + milliseconds / MAX_SHARES
    const outcomes = await Promise.allSettled(lines.map((line) => firstAnswer(line, deadline, false)))
    const answers = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : []))
    const refusal = outcomes.find((outcome) => outcome.status === 'rejected')
    if (answers.length === 0 && refusal) throw refusal.reason
    return answers
  }

  const ready = members.length === 1 ? members : members.filter(({ engine }) => !engine.rest)
  const entries = merge ? [...new Set(ready.map(({ entry }) => entry))] : []
  let answers = await (entries.length > 1
    ? everyAnswer(entries.map((entry) => ready.filter((member) => member.entry === entry)))
    : firstAnswer(ready, start + milliseconds, true))
  if (answers.length > 0) return answers

  // A resting engine may be back, and one that was passed over for a short limit can now be waited for.
  const limitedBriefly = (member: Member) =>
    failures.get(member)?.kind === 'limited' && (entries.length > 1 || member !== ready.at(-1))
  const reserves = members.filter((member) => !member.engine.shut && (!failures.has(member) || limitedBriefly(member)))
  answers = await firstAnswer(reserves, start + milliseconds, true)
  if (answers.length > 0) return answers
  throw allFailed(members, failures)
}

function allFailed(members: readonly Member[], failures: Map<Member, EngineFailure>): DoornoteError {
  const causes = members.map((member) => ({ name: member.name, failure: failures.get(member) ?? member.engine.rest }))
  const reasons = causes.map(({ name, failure }) => `${name} ${failure?.message ?? 'was resting'}`.replace(/\.?$/, '.'))
  if (members.every(({ keyless }) => keyless)) {
    reasons.push('For dependable search, set SEARXNG_URL or a key such as BRAVE_API_KEY.')
  }
  const waits = causes.flatMap(({ failure }) => (failure?.kind !== 'down' && failure?.retryAfterSeconds) || [])
  const retryAfterSeconds = waits.length === members.length ? Math.ceil(Math.min(...waits)) : undefined
  return new DoornoteError('search_failed', `The search failed: ${reasons.join(' ')}`, { retryAfterSeconds })
}
