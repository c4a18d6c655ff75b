import { DoornoteError } from '../../core/error.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import { createEngine } from './create-engine.ts'
import type { SearchEngine } from './engine.ts'
import { type EngineSettings, expandChain, validateEngine } from './engine-types.ts'
import { ManagedEngine } from './managed-engine.ts'

export function createEngines(entries: readonly (EngineSettings | SearchEngine)[], http: HttpClient, now: () => Date) {
  return entries.flatMap((entry, position) => {
    if ('search' in entry) {
      // Its position keeps its cache entries apart from those of another engine with the same name.
      const settings = { type: 'custom', name: entry.name, position }
      return new ManagedEngine({ search: (query, options) => entry.search(query, options) }, settings, now)
    }
    const fault = validateEngine(entry)
    if (fault) throw new DoornoteError('invalid_config', fault)
    return expandChain(entry).map((settings) => new ManagedEngine(createEngine(settings, http), settings, now, entry))
  })
}

const entryName = ({ entry }: ManagedEngine) => entry.name ?? entry.type

/** The engines that a search may use: those of that name, else all that are not `on_request_only`. */
export function selectEngines(engines: readonly ManagedEngine[], name: string | undefined): ManagedEngine[] {
  const chosen = engines.filter((engine) =>
    name === undefined ? !engine.entry.on_request_only : name === engine.name || name === entryName(engine),
  )
  if (chosen.length > 0) return chosen
  const names = [...new Set(engines.map(entryName))].join(', ')
  if (name !== undefined) {
    const message = `There is no engine named ${JSON.stringify(name.slice(0, 100))}. The engines are: ${names || 'none'}.`
    throw new DoornoteError('not_found', message, { param: 'engine' })
  }
  throw new DoornoteError(
    'search_failed',
    names
      ? `Every engine is on_request_only. Name one of them: ${names}.`
      : 'No search engine is set up. Add one under "engines" in the config. With no config file, set SEARXNG_URL or a key such as BRAVE_API_KEY.',
  )
}
