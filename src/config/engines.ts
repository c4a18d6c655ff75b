import { engineFault, engineType } from '../retrieval/search/engine-types.ts'
import type { Environment } from '../runtime/http-client.ts'
import { applySchema } from './apply-schema.ts'
import { readEngineVariables } from './engine-variables.ts'
import { allowsKeyless } from './from-environment.ts'
import { resolvePath } from './paths.ts'
import { type Config, Engine } from './schema.ts'
import { findUnset, readsUnset, type Setting } from './setting.ts'

type EngineConfig = Config['engines'][number]

interface Context {
  env: Environment
  warnings: string[]
  folder: string
  skipsFaultyEngines: boolean
}

/** The engines and remote collections that can work. Each one that is left out gets a warning. */
export function readEngines(root: Setting, context: Context): Pick<Config, 'engines' | 'collections'> {
  const listed = root.get('engines')
  if (listed?.value instanceof Map) throw listed.fault('must be a list. Start each engine with "- type: "')
  const collections = (root.get('collections')?.entries() ?? []).flatMap(([name, entry]) => {
    const engine = readEngine(entry, { ...context, skipsFaultyEngines: false })
    return engine ? [[name, engine] as const] : []
  })
  return {
    engines: (listed?.items() ?? []).flatMap((entry) => readEngine(entry, context) ?? []),
    collections: Object.fromEntries(collections),
  }
}

function readEngine(written: Setting, { env, warnings, folder, skipsFaultyEngines }: Context) {
  const leaveOut = (warning: string) => void warnings.push(`${warning} The engine is left out.`)
  const unset = findUnset(written)
  if (unset) return leaveOut(unset.say(readsUnset(unset)))

  const entry = withUsualVariables(written, env)
  const engine: EngineConfig = applySchema(Engine, entry)
  if (engine.command && /^(\.\.?|~)[\\/]/.test(engine.command)) engine.command = resolvePath(folder, engine.command)

  const isKeyless = engine.type === 'keyless' || engineType(engine.type)?.keyless
  if (isKeyless && !allowsKeyless(env)) return leaveOut(entry.say('is keyless, and DOORNOTE_KEYLESS is off'))
  const fault = engineFault(engine)
  if (!fault) return engine
  if (skipsFaultyEngines) return leaveOut(entry.say(`cannot be used. ${fault}`))
  throw entry.fault(`cannot be used. ${fault}`)
}

function withUsualVariables(entry: Setting, env: Environment): Setting {
  const usual = Object.entries(readEngineVariables(entry.get('type')?.text?.toLowerCase() ?? '', env))
  return entry.with(Object.fromEntries(usual.map(([key, value]) => [key, entry.given(key) ?? value])))
}
