import { withDefaultModel } from '../../config/chosen-model.ts'
import { loadConfig } from '../../config/load-config.ts'
import { DoornoteError } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'
import { assemble } from '../../doornote.ts'
import type { SearchEngine } from '../../retrieval/search/engine.ts'
import { bind } from './bind.ts'
import type { Doornote, DoornoteOptions, OwnEngine } from './types.ts'

const configError = (message: string) => new DoornoteError('invalid_config', message)

const isOwn = (engine: unknown): engine is OwnEngine =>
  typeof engine === 'function' || (isObject(engine) && typeof engine.search === 'function')

function asEngine(own: OwnEngine): SearchEngine {
  const search = typeof own === 'function' ? own : own.search.bind(own)
  return { name: own.name || 'custom', search }
}

/** A config holds only data, so a custom engine is replaced by a placeholder while the list is validated. */
const placeholderFor = (index: number) => ({ type: 'mcp', command: `engines[${index}]` })

export async function openDoornote(options: DoornoteOptions): Promise<Doornote> {
  if (!isObject(options as unknown))
    throw configError("createDoornote takes an object, such as { config: 'doornote.yaml' }.")
  const { config: file, env = process.env, onNotice = console.warn, engines: given, ...keys } = options
  if (given !== undefined && !Array.isArray(given as unknown)) throw configError('engines must be a list.')
  if (file !== undefined) checkBesideFile(file, { ...keys, engines: given?.find((engine) => !isOwn(engine)) })

  const own = new Map<string | undefined, SearchEngine>()
  const listed = given?.map((engine, index) => {
    if (!isOwn(engine)) return engine
    own.set(placeholderFor(index).command, asEngine(engine))
    return placeholderFor(index)
  })
  const hasKeys = listed !== undefined || Object.keys(keys).length > 0
  const read = await loadConfig(file ?? (hasKeys ? { ...keys, engines: listed } : undefined), env)
  const servesAnyModel = read.servesAnyModel || (!read.file && !keys.models)
  const { loaded, model } = withDefaultModel({ ...read, servesAnyModel }, env)
  for (const warning of loaded.warnings) onNotice(warning)

  const engines = file
    ? [...own.values(), ...loaded.config.engines]
    : loaded.config.engines.map((engine) => own.get(engine.command) ?? engine)
  return bind(await assemble(loaded, { env, engines, onNotice }), { model })
}

function checkBesideFile(file: unknown, keys: Record<string, unknown>) {
  if (typeof file !== 'string' || !file) {
    throw configError('config must be the path of a file. To give settings as an object, put them at the top level.')
  }
  const beside = Object.keys(keys).find((key) => keys[key] !== undefined)
  if (beside) throw configError(`${beside} cannot stand beside config. Move it into ${file}.`)
}
