import { domainToUnicode } from 'node:url'
import { DoornoteError } from '../../core/error.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import { localDate } from '../../runtime/local-date.ts'
import type { Cache } from '../../runtime/store/cache.ts'
import { untilAborted } from '../../runtime/until-aborted.ts'
import { cleanResults, mergeByRank } from './clean-results.ts'
import { domainScopes, narrowToSites } from './domain-scope.ts'
import type { SearchEngine, SearchResult } from './engine.ts'
import { createEngines, selectEngines } from './engine-list.ts'
import { type EngineSettings, filtersBy, KEYLESS_NOTICE } from './engine-types.ts'
import { gatherAnswers } from './fail-over.ts'
import type { Attempt, ManagedEngine } from './managed-engine.ts'
import { isTimeSensitive, localeOf, type Privacy, queryPreparer } from './prepare-query.ts'
import { RECENCY_DAYS } from './query-syntax.ts'
import type { Searcher, SearchOptions, SearchReply } from './searcher.ts'

export const FRESH_SECONDS = 60
export const MAX_COUNT = 100
/** Asked for where domain rules may drop some. Engines charge extra only past ten. */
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

interface CachedResults {
  results: SearchResult[]
  retrievedAt: string
  /** The engine found pages, and the domain rules dropped them all. */
  filteredOut?: boolean
}

export function createSearcher(settings: SearcherOptions): Searcher {
  const { cache, ttlSeconds, now = () => new Date() } = settings
  const allEngines = createEngines(settings.engines, settings.http, now)
  const prepare = queryPreparer(settings.privacy)
  const scopeOf = domainScopes()
  /** Engine calls with their charges. Some outlast their clients. */
  const running = new Set<Promise<unknown>>()
  let announce = settings.onFirstKeylessQuery

  /** A masked host name would be another site, so one with personal data is refused. */
  function checkDomains(domains: readonly string[]): void {
    const spellings = domains.flatMap((domain) => [domain, domainToUnicode(domain.replace(/\/.*/s, '')) || domain])
    const [kind] = spellings.flatMap((site) => prepare(`${site} ${site.replaceAll('.', ' ')}`).masked)
    if (!kind) return
    const message = `"domains" holds personal data (${kind}), so nothing was sent. Search again without it.`
    throw new DoornoteError('query_refused', message, { param: 'domains' })
  }

  async function search(asked: string, options: SearchOptions): Promise<SearchReply> {
    const { caller, recency, signal, store, sites = [] } = options
    signal?.throwIfAborted()
    checkOptions(options)
    const engines = selectEngines(allEngines, options.engine)
    const count = Math.min(options.count, MAX_COUNT)
    const { query, masked } = prepare(asked)
    const { language, country } = localeOf(query, options)
    checkDomains(sites)
    const scope = narrowToSites(scopeOf(caller.domains, options.domains), sites)
    const date = today(now(), options.location?.timezone || settings.timeZone)
    const timeSensitive = recency === 'day' || isTimeSensitive(query)
    const maxAgeSeconds = Math.min(
      options.fresh || timeSensitive ? FRESH_SECONDS : Number.POSITIVE_INFINITY,
      options.maxAgeSeconds ?? Number.POSITIVE_INFINITY,
    )
    // The rules are in the cache key, so a hit has passed the same rules as this search.
    const keyParts = [date, language, country, recency, scope.key, count, query]

    async function find(engine: ManagedEngine, attempt: Attempt, signal: AbortSignal): Promise<CachedResults> {
      if (engine.keyless) {
        announce?.(KEYLESS_NOTICE)
        announce = undefined
      }
      const wanted = scope.hint ? Math.max(count, COUNT_UNDER_RULES) : count
      const request = { count: wanted, recency, language, country, domains: scope.hint, signal }
      options.onAsk?.(query, engine.name)
      const raw = await engine.search(query, request, attempt)
      const results = cleanResults(raw, scope.allows, count)
      const filteredOut = results.length === 0 && raw.some(({ url }) => !scope.allows(url))
      return { results, retrievedAt: now().toISOString(), filteredOut }
    }

    async function ask(engine: ManagedEngine, attempt: Attempt) {
      options.onAsk?.(query)
      const owner = engine.perCaller ? caller.name : undefined
      const key = JSON.stringify(['search', engine.cacheKey, owner, ...keyParts])
      const use = { kind: 'search', engine: engine.name, price: engine.price } as const
      const request = { key, ttlSeconds, maxAgeSeconds, store, signal, keep, outlastsAbort: true }
      const loading = cache.through(request, (signal) => {
        const call = caller.charge(use, () => find(engine, attempt, signal))
        running.add(call)
        return call.finally(() => running.delete(call))
      })
      const { value, cached } = await untilAborted(loading, signal)
      return { cached, engine: engine.name, ...value }
    }

    const merge = settings.mode === 'merge'
    const milliseconds = settings.timeoutSeconds * 1000
    const keepsRules = (engine: ManagedEngine) => filtersBy(engine, scope.hint)
    const answers = await gatherAnswers({ engines, merge, milliseconds, ask, keepsRules }).catch((error) => {
      if (error instanceof DoornoteError && error.code === 'search_failed' && masked.length > 0) error.masked = masked
      throw error
    })
    signal?.throwIfAborted()
    const lists = answers.map(({ results }) => results)
    return {
      query,
      results: lists.length > 1 ? mergeByRank(lists, count) : (lists[0] ?? []),
      engine: [...new Set(answers.map(({ engine }) => engine))].join('+'),
      cached: answers.every(({ cached }) => cached),
      retrievedAt: answers.map(({ retrievedAt }) => retrievedAt).sort()[0] ?? '',
      masked,
      timeSensitive,
    }
  }

  return {
    search,
    checkDomains,
    mask(query) {
      try {
        const prepared = prepare(query)
        return prepared.masked.length > 0 ? prepared.query : query
      } catch {
        return query
      }
    },
    isKeyless: allEngines.some(({ keyless }) => keyless),
    health: () => allEngines.map((engine) => engine.health()),
    async close() {
      await Promise.all(allEngines.map((engine) => engine.close()))
      await Promise.allSettled(running)
    },
  }
}

const keep = ({ results }: CachedResults) => results.length > 0

function checkOptions({ count, recency }: SearchOptions) {
  if (!Number.isInteger(count) || count < 1) {
    throw new DoornoteError('invalid_request', 'The number of results must be a whole number, 1 or more.')
  }
  if (recency !== undefined && !Object.hasOwn(RECENCY_DAYS, recency)) {
    throw new DoornoteError('invalid_request', 'The recency must be day, week, month or year.', { param: 'recency' })
  }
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
