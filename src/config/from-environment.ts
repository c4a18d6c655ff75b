import type { Environment } from '../runtime/http-client.ts'
import { enginesInEnvironment } from './engine-variables.ts'
import { resolvePath, resolveStore } from './paths.ts'
import { Setting, toSetting } from './setting.ts'
import { asBoolean, readVariable, unquoted } from './variables.ts'

/** A variable as a setting, so that an error in it is reported under its name. */
function variable(env: Environment, name: string, read = (text: string): unknown => text): Setting | undefined {
  const text = readVariable(env, name)
  const value = text && read(text)
  return value ? toSetting(value, { line: '', path: name }) : undefined
}

function commaList(text: string): string[] | undefined {
  const entries = text
    .split(/[,\s]+/)
    .map(unquoted)
    .filter(Boolean)
  return entries.length ? entries : undefined
}

export function allowsKeyless(env: Environment): boolean {
  const setting = variable(env, 'DOORNOTE_KEYLESS')
  if (!setting) return true
  const allows = asBoolean(setting.text)
  if (allows === undefined) throw setting.error('must be on or off. Write one of the two')
  return allows
}

export function sourcesFromEnvironment(env: Environment): { models: Setting | undefined; engines: Setting[] } {
  const found = enginesInEnvironment(env)
  const types = found.length || !allowsKeyless(env) ? found : ['keyless']
  return {
    models: variable(env, 'DOORNOTE_MODEL', (model) => {
      return new Map([[model, toSetting({ model }, { line: '', path: 'DOORNOTE_MODEL' })]])
    }),
    engines: types.map((type) => toSetting({ type }, { line: '', path: `${type.toUpperCase()}_*` })),
  }
}

/** Adds the admin key, and fills from `DOORNOTE_*` what the settings leave out. */
export function withEnvironment(root: Setting, env: Environment, warnings: string[]): Setting {
  function fill(section: Setting, key: string, name: string, read?: (text: string) => unknown): Setting {
    const [own, fromEnv] = [section.given(key), variable(env, name, read)]
    if (!fromEnv) return section
    if (!own) return section.with({ [key]: fromEnv })
    if (own.texts().join() !== fromEnv.texts().join()) warnings.push(own.format(`is set, so ${name} is not used`))
    return section
  }

  const fetch = root.get('fetch') ?? new Setting(null, root.location)
  let settings = root.with({
    keys: withAdminKey(root, env, warnings),
    fetch: fill(fetch, 'allow_hosts', 'DOORNOTE_ALLOW_HOSTS', commaList),
  })
  settings = fill(settings, 'store', 'DOORNOTE_STORE', (store) => resolveStore('.', store))
  settings = fill(settings, 'data_dir', 'DOORNOTE_DATA_DIR', (folder) => resolvePath('.', folder))
  settings = fill(settings, 'secrets', 'DOORNOTE_SECRET')
  settings = fill(settings, 'allowed_domains', 'DOORNOTE_ALLOWED_DOMAINS', commaList)
  return fill(settings, 'blocked_domains', 'DOORNOTE_BLOCKED_DOMAINS', commaList)
}

function withAdminKey(root: Setting, env: Environment, warnings: string[]): Setting {
  const keys = root.get('keys') ?? new Setting(null, root.location)
  const key = variable(env, 'DOORNOTE_API_KEY')
  if (!key) {
    if (env.DOORNOTE_API_KEY !== undefined) warnings.push('DOORNOTE_API_KEY is empty, so it makes no key.')
    return keys
  }
  // The file already lists this key, perhaps with limits.
  if (keys.children.some((entry) => entry.get('key')?.texts().includes(key.text))) return keys
  const taken = keys.get('admin')
  if (taken) throw taken.error('has the name that DOORNOTE_API_KEY takes. Rename it, or unset the variable')
  return keys.with({ admin: toSetting({ key, admin: true }, key.location) })
}
