import { ENGINE_TYPES, type EngineSettings, engineType } from '../retrieval/search/engine-types.ts'
import type { Environment } from '../runtime/http-client.ts'
import { readVariable } from './variables.ts'

export function engineVariables(type: string): { api_key: string[]; base_url: string[] } {
  const { variables = [], origin } = engineType(type) ?? {}
  const named = (...suffixes: string[]) => suffixes.flatMap((suffix) => variables.map((name) => `${name}_${suffix}`))
  return { api_key: named('API_KEY'), base_url: origin ? named('API_BASE') : named('URL', 'API_BASE') }
}

export function readEngineVariables(type: string, env: Environment): Pick<EngineSettings, 'api_key' | 'base_url'> {
  const { api_key, base_url } = engineVariables(type)
  const read = (names: string[]) => names.map((name) => readVariable(env, name)).find(Boolean)
  return { api_key: read(api_key), base_url: read(base_url) }
}

/** The engine types that the environment sets up, in registry order: by API key, or by URL for a self-hosted engine. */
export function enginesInEnvironment(env: Environment): string[] {
  return ENGINE_TYPES.filter(
    (type) => readEngineVariables(type, env)[engineType(type)?.origin ? 'api_key' : 'base_url'],
  )
}
