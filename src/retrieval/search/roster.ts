import { createHash } from 'node:crypto'
import { DoornoteError } from '../../core/error.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import { createEngine } from './create-engine.ts'
import type { SearchEngine } from './engine.ts'
import { type EngineSettings, engineFault, engineType, expandChain } from './engine-types.ts'
import { TendedEngine } from './tended-engine.ts'

/** One engine of a searcher. */
export interface Member {
  name: string
  /** The config entry that it came from. The services of a keyless chain share one. */
  entry: { name: string; onRequestOnly: boolean }
  engine: TendedEngine
  price: number
  keyless: boolean
  perCaller: boolean
  /** Changes with whatever could change its results, as a cache outlives a config. */
  cacheKey: string
  close(): Promise<void> | undefined
}

export function createRoster(entries: readonly (EngineSettings | SearchEngine)[], http: HttpClient, now: () => Date) {
  return entries.flatMap((given, position): Member[] => {
    if ('search' in given) {
      const { name } = given
      const engine = new TendedEngine(given, { type: 'custom' }, false, now)
      const entry = { name, onRequestOnly: false }
      const cacheKey = digest([name, position])
      return [{ name, entry, engine, price: 0, keyless: false, perCaller: false, cacheKey, close: () => undefined }]
    }
    const fault = engineFault(given)
    if (fault) throw new DoornoteError('invalid_config', fault)
    const entry = { name: given.name ?? given.type, onRequestOnly: given.on_request_only ?? false }
    return expandChain(given).map((settings) => {
      const { price = 0, keyless = false, perCaller = false } = engineType(settings.type) ?? {}
      const bare = createEngine(settings, http)
      return {
        name: bare.name,
        entry,
        engine: new TendedEngine(bare, settings, keyless, now),
        price: settings.price ?? price,
        keyless,
        perCaller,
        cacheKey: digest(settings),
        close: bare.close,
      }
    })
  })
}

const digest = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 16)

/** The members that a search may ask: those of that name, else all that are not kept for requests by name. */
export function chooseMembers(roster: readonly Member[], name: string | undefined): Member[] {
  const chosen = roster.filter(({ name: own, entry }) =>
    name === undefined ? !entry.onRequestOnly : name === own || name === entry.name,
  )
  if (chosen.length > 0) return chosen
  const names = [...new Set(roster.map(({ entry }) => entry.name))].join(', ')
  if (name !== undefined) {
    const message = `There is no engine named ${JSON.stringify(name.slice(0, 100))}. The engines are: ${names || 'none'}.`
    throw new DoornoteError('not_found', message, { param: 'engine' })
  }
  throw new DoornoteError(
    'search_failed',
    names
      ? `Every engine is on_request_only. Name one of them: ${names}.`
      : 'No search engine is set up. Set SEARXNG_URL or a key such as BRAVE_API_KEY, or add one under "engines" in the config.',
  )
}
