import { engineType, validateEngine } from '../retrieval/search/engine-types.ts'
import type { Environment } from '../runtime/http-client.ts'
import { applySchema } from './apply-schema.ts'
import { readIndexedCollection } from './collections.ts'
import { readEngineVariables } from './engine-variables.ts'
import { allowsKeyless } from './from-environment.ts'
import { resolvePath } from './paths.ts'
import { type Config, EngineSchema } from './schema.ts'
import { findUnset, readsUnset, type Setting } from './setting.ts'

interface EngineOptions {
  env: Environment
  warnings: string[]
  folder: string
  skipsInvalidEngines?: boolean | undefined
}

/** The engines and collections that can work. Each one that is left out gets a warning. */
export function readEngines(root: Setting, context: EngineOptions): Pick<Config, 'engines' | 'collections'> {
  const listed = root.get('engines')
  if (listed?.value instanceof Map) throw listed.error('must be a list. Start each engine with "- type: "')
  const collections = (root.get('collections')?.entries() ?? []).flatMap(
    ([name, entry]): (readonly [string, Config['collections'][string]])[] => {
      if (!entry.get('type')) return [readIndexedCollection(name, entry, root, context.folder)]
      const engine = readEngine(entry, { ...context, skipsInvalidEngines: false })
      return engine ? [[name, engine] as const] : []
    },
  )
  return {
    engines: (listed?.items() ?? []).flatMap((entry) => readEngine(entry, context) ?? []),
    collections: Object.fromEntries(collections),
  }
}

function readEngine(written: Setting, { env, warnings, folder, skipsInvalidEngines }: EngineOptions) {
  const leaveOut = (warning: string) => void warnings.push(`${warning} The engine is left out.`)
  const unset = findUnset(written)
  if (unset) return leaveOut(unset.format(readsUnset(unset)))

  const defaults = Object.entries(readEngineVariables(written.get('type')?.text?.toLowerCase() ?? '', env))
  const entry = written.with(Object.fromEntries(defaults.map(([key, value]) => [key, written.given(key) ?? value])))
  const engine = applySchema(EngineSchema, entry)
  if (engine.command && /^(\.\.?|~)[\\/]/.test(engine.command)) engine.command = resolvePath(folder, engine.command)

  const isKeyless = engine.type === 'keyless' || engineType(engine.type)?.keyless
  if (isKeyless && !allowsKeyless(env)) return leaveOut(entry.format('is keyless, and DOORNOTE_KEYLESS is off'))
  const problem = validateEngine(engine)
  if (!problem) return engine
  if (skipsInvalidEngines) return leaveOut(entry.format(`cannot be used. ${problem}`))
  throw entry.error(`cannot be used. ${problem}`)
}
