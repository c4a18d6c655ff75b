import { REPLICATED_SCHEME } from '../runtime/store/redis-location.ts'
import { applySchema } from './apply-schema.ts'
import type { LoadedConfig } from './loaded-config.ts'
import { isAddress, resolvePath, resolveStore } from './paths.ts'
import { type Config, ConfigSchema } from './schema.ts'
import type { Setting } from './setting.ts'

const SHARED_STORE = /^rediss?(\+(cluster|sentinel))?:\/\//

/** Everything except the models and engines. An error in any of these settings stops start-up. */
export async function readOtherSettings(root: Setting, folder: string): Promise<LoadedConfig['config']> {
  const config = applySchema(ConfigSchema, root.with({ models: undefined, engines: undefined, collections: undefined }))
  checkKeysDiffer(config, root)
  await checkAllowHosts(config.fetch.allow_hosts, root.near('fetch', 'allow_hosts'))
  await checkHosts(config.fetch, root.near('fetch', 'hosts'))
  const { browser } = config.fetch
  if (typeof browser === 'object' && browser.executable && /[/\\]/.test(browser.executable)) {
    browser.executable = resolvePath(folder, browser.executable)
  }
  if (config.audit) config.audit.file = resolvePath(folder, config.audit.file)
  if (config.store) {
    config.store = resolveStore(folder, config.store)
    checkStore(config.store, config.secrets, root.near('store'))
  }
  const dataDir = config.data_dir
    ? resolvePath(folder, config.data_dir)
    : (await import('env-paths')).default('doornote', { suffix: '' }).data
  return { ...config, data_dir: dataDir }
}

function checkKeysDiffer({ keys }: Config, root: Setting): void {
  const owners = new Map<string, string>()
  for (const [name, { key }] of Object.entries(keys)) {
    for (const value of [key].flat()) {
      const owner = owners.get(value) ?? name
      if (owner !== name) {
        throw root.near('keys', name, 'key').error(`has the same value as the key "${owner}". Give each key its own`)
      }
      owners.set(value, name)
    }
  }
}

async function checkAllowHosts(hosts: string[], at: Setting): Promise<void> {
  if (hosts.length === 0) return
  const { allowHostFault } = await import('../retrieval/pages/allow-hosts.ts')
  for (const [index, host] of hosts.entries()) {
    const problem = allowHostFault(host)
    if (problem) throw at.near(index).error(`cannot be used: ${problem}`)
  }
}

async function checkHosts({ hosts, allow_hosts: allowHosts }: Config['fetch'], at: Setting): Promise<void> {
  for (const [host, settings] of Object.entries(hosts)) {
    const { hostSettingsFault } = await import('../retrieval/pages/host-settings.ts')
    const problem = hostSettingsFault(host, settings, allowHosts)
    if (problem) throw at.near(host).error(`cannot be used: ${problem}`)
  }
}

function checkStore(store: string, secrets: string[], at: Setting): void {
  if (!SHARED_STORE.test(store)) {
    if (!isAddress(store)) return
    throw at.error('is not a kind of store. Give memory, the path of an SQLite file, or a redis:// or rediss:// URL')
  }
  if (!REPLICATED_SCHEME.test(store) && !URL.canParse(store))
    throw at.error('is not a valid URL. Percent-encode any / ? # or @ in its password')
  if (secrets.length === 0) {
    throw at.error('is shared, so every node must seal with one secret. Add "secrets", or set DOORNOTE_SECRET')
  }
}
