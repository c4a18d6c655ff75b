import { DoornoteError } from '../../core/error.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import { createEndpoint } from './endpoint.ts'
import type { SearchEngine } from './engine.ts'
import { type EngineAdapter, type EngineSettings, engineType, filtersBy, validateEngine } from './engine-types.ts'

/**
 * One bare engine: no masking, cache, budget, cleaning or deadline but the `signal` of each search. Its results keep
 * whatever addresses the service gave. Its code loads, and it connects, on the first search.
 */
export function createEngine(settings: EngineSettings, http: HttpClient): SearchEngine & { close(): Promise<void> } {
  const type = engineType(settings.type)
  const fault = validateEngine(settings)
  if (fault || !type) throw new DoornoteError('invalid_config', fault ?? `"${settings.type}" is not a single engine.`)
  let loading: Promise<EngineAdapter> | undefined
  return {
    name: settings.name ?? settings.type,
    async search(query, options) {
      loading ??= type.load().then(({ createAdapter }) => createAdapter(createEndpoint(settings, type, http), settings))
      // An allow list that is too long is left out whole, as a part of it would hide the rest.
      const isTooLong = type.maxSites && !filtersBy(type, options.domains)
      const domains = isTooLong ? { blocked: options.domains?.blocked } : options.domains
      return (await loading).search(query, { ...options, domains })
    },
    async close() {
      await (await loading)?.close?.()
    },
  }
}
