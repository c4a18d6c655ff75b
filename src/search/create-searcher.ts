import type { Caller } from '../access/caller.ts'
import { DoornoteError } from '../conversation/error.ts'
import type { HttpClient } from '../platform/http-client.ts'
import { localDate } from '../platform/local-date.ts'
import type { Cache } from '../store/cache.ts'
import { cleanResults, mergeByRank } from './clean-results.ts'
import { domainScopes } from './domain-scope.ts'
import type { SearchEngine, SearchResult } from './engine.ts'
import { EngineFailure } from './engine-failure.ts'
import { type EngineSettings, KEYLESS_NOTICE } from './engine-types.ts'
import { gatherAnswers } from './fail-over.ts'
import { isTimeSensitive, localeOf, type Privacy, queryPreparer } from './prepare-query.ts'
import { chooseMembers, createRoster, type Member } from './roster.ts'
import type { Searcher, SearchOptions, SearchReply } from './searcher.ts'
import type { Attempt } from './tended-engine.ts'

export const FRESH_SECONDS = 60
export const MAX_COUNT = 100
/** Asked for where domain rules may drop some. No engine charges more for ten than for one. */
const COUNT_UNDER_RULES = 10

export interface SearcherOptions {
  engines: readonly (EngineSettings | SearchEngine)[]
  http: HttpClient
  cache: Cache
  ttlSeconds: number
  mode: 'failover' | 'merge'
  /** For one search, with all its engines. */
  timeoutSeconds: number
  privacy: Privacy
  timeZone?: string | undefined
  now?: (() => Date) | undefined
  /** Called once, just before the first query goes to a keyless service. */
  onFirstKeylessQuery?: ((notice: string) => void) | undefined
}

interface Found {
  results: SearchResult[]
  retrievedAt: string
}

/** What a shared call gives everyone when the caller who started it may not search. It is never cached. */
interface Refused {
  refusal: unknown
  caller: string
}

export function createSearcher(settings: SearcherOptions): Searcher {
  const { cache, ttlSeconds, now = () => new Date() } = settings
  const roster = createRoster(settings.engines, settings.http, now)
  const prepare = queryPreparer(settings.privacy)
  const scopeOf = domainScopes()
  let announce = settings.onFirstKeylessQuery

  async function search(asked: string, options: SearchOptions): Promise<SearchReply> {
    const { caller, recency, signal, store } = options
    signal?.throwIfAborted()
    const members = chooseMembers(roster, options.engine)
    const count = checkCount(options.count)
    const { query, masked } = prepare(asked)
    const { language, country } = localeOf(query, options)
    const scope = scopeOf(caller.domains, options.domains)
    const date = today(now(), options.location?.timezone || settings.timeZone)
    const maxAgeSeconds = options.fresh || recency === 'day' || isTimeSensitive(query) ? FRESH_SECONDS : undefined

    async function find(member: Member, attempt: Attempt, signal: AbortSignal): Promise<Found> {
      if (member.keyless) {
        announce?.(KEYLESS_NOTICE)
        announce = undefined
      }
      const wanted = scope.hint ? Math.max(count, COUNT_UNDER_RULES) : count
      const request = { count: wanted, recency, language, country, domains: scope.hint, signal }
      const raw = await member.engine.search(query, request, attempt)
      return { results: cleanResults(raw, scope.allows, count), retrievedAt: now().toISOString() }
    }

    async function ask(member: Member, attempt: Attempt) {
      // The rules are in the key, so a hit has passed the very rules of this search.
      const owner = member.perCaller ? caller.name : undefined
      const key = JSON.stringify([
        'search',
        member.cacheKey,
        owner,
        date,
        language,
        country,
        recency,
        scope.key,
        count,
        query,
      ])
      for (;;) {
        const { value, cached } = await cache.through(
          { key, ttlSeconds, maxAgeSeconds, store, signal, keep },
          (signal) => charged(caller, member, signal, () => find(member, attempt, signal)),
        )
        if (!('refusal' in value)) return { ...value, cached, engine: member.name }
        if (value.caller === caller.name) throw value.refusal
      }
    }

    const merge = settings.mode === 'merge'
    const answers = await gatherAnswers({ members, merge, milliseconds: settings.timeoutSeconds * 1000, ask })
    signal?.throwIfAborted()
    const lists = answers.map(({ results }) => results)
    return {
      query,
      // Copied, as callers who shared a call must not share what they may change.
      results: lists.length > 1 ? mergeByRank(lists, count) : (lists[0] ?? []).map((result) => ({ ...result })),
      engine: [...new Set(answers.map(({ engine }) => engine))].join('+'),
      cached: answers.every(({ cached }) => cached),
      retrievedAt: answers.map(({ retrievedAt }) => retrievedAt).sort()[0] ?? '',
      masked,
    }
  }

  return {
    search,
    health: () => roster.map(({ engine }) => engine.health()),
    async close() {
      await Promise.all(roster.map((member) => member.close()))
    },
  }
}

const keep = (value: Found | Refused) => 'results' in value && value.results.length > 0

async function charged(caller: Caller, { name, price }: Member, signal: AbortSignal, work: () => Promise<Found>) {
  try {
    return await caller.charge({ kind: 'search', engine: name, price }, work)
  } catch (error) {
    if (error instanceof EngineFailure || signal.aborted) throw error
    return { refusal: error, caller: caller.name } satisfies Refused
  }
}

function checkCount(count: number): number {
  if (Number.isInteger(count) && count > 0) return Math.min(count, MAX_COUNT)
  throw new DoornoteError('invalid_request', 'The number of results must be a whole number, 1 or more.')
}

function today(now: Date, timeZone: string | undefined): string {
  try {
    return localDate(now, timeZone)
  } catch {
    throw new DoornoteError('invalid_request', 'The time zone must be an IANA name such as "Asia/Seoul".', {
      param: 'timezone',
    })
  }
}
