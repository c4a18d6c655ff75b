import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { LoadedConfig } from './config/loaded-config.ts'
import { splitCollections } from './config/split-collections.ts'
import type { Core } from './gateway/core.ts'
import type { WatchListener } from './retrieval/collections/collections.ts'
import { documentLinks } from './retrieval/collections/document-address.ts'
import { createSearcher } from './retrieval/search/create-searcher.ts'
import type { SearchEngine } from './retrieval/search/engine.ts'
import { createAccess } from './runtime/access/access.ts'
import type { Use } from './runtime/access/caller.ts'
import { type AuditFile, createAuditFile } from './runtime/audit-file.ts'
import { createHttpClient, type Environment } from './runtime/http-client.ts'
import { localDate } from './runtime/local-date.ts'
import { type CacheStats, createCache } from './runtime/store/cache.ts'
import type { MonitoredStore } from './runtime/store/monitor-store.ts'
import { openStore } from './runtime/store/open-store.ts'
import { createAudit } from './tools/audit.ts'
import { createPrivateMemory, openHashStore, type PrivateMemory } from './tools/guard/private-memory.ts'
import { createLatePages } from './tools/late-pages.ts'

export interface Wiring {
  env: Environment
  /** In place of the config's engines. */
  engines?: readonly (LoadedConfig['config']['engines'][number] | SearchEngine)[]
  now?: () => Date
  /** Hears what an operator is told once: where keyless queries go, and that a model refused an effort. */
  onNotice?: (notice: string) => void
  /** What the server keeps across reloads of the config, and closes itself. */
  shared?: { store: MonitoredStore; cacheStats: CacheStats; privateMemory: PrivateMemory; auditFile: AuditFile }
  /** Keeps the folders and vectors of the config's collections fresh until the core is closed. */
  watch?: WatchListener
  onUse?: (caller: string, use: Use) => void
}

export const storeFileOf = (config: LoadedConfig['config']) => join(config.data_dir, 'doornote.db')

/** Wires the parts together. What only some users need is loaded when it is first asked for. */
export async function assemble(loaded: LoadedConfig, wiring: Wiring): Promise<Core> {
  const { config } = loaded
  const { env, shared, now = () => new Date(), engines = config.engines } = wiring
  const dataDir = config.data_dir
  const auditFile =
    shared?.auditFile ?? createAuditFile((why) => wiring.onNotice?.(`Audit lines are being dropped: ${why}.`))
  if (!shared) auditFile.open(config.audit?.file)
  const store = shared?.store ?? (await openStore(config.store ?? 'memory'))
  const collectionSettings = splitCollections(config)
  const listedBy = wiring.watch?.isManual ? undefined : { file: loaded.file ?? '', loadedAt: Date.now() }
  const cache = createCache(store, shared?.cacheStats)
  const http = createHttpClient(env)
  const domains = { allowed: config.allowed_domains, blocked: config.blocked_domains }
  const access = createAccess({
    keys: config.keys,
    domains,
    store,
    timeZone: config.time_zone,
    now,
    onUse: wiring.onUse,
  })
  const searcher = createSearcher({
    engines,
    http,
    cache,
    ttlSeconds: config.cache.search_ttl,
    mode: config.search.mode,
    timeoutSeconds: config.search.timeout,
    privacy: config.privacy,
    timeZone: config.time_zone,
    now,
    onFirstKeylessQuery: wiring.onNotice,
  })

  const opened: Promise<{ close?(): Promise<void> }>[] = []
  function lazily<Part extends object>(open: () => Promise<Part>): () => Promise<Part> {
    let part: Promise<Part> | undefined
    return () => {
      if (!part) {
        part = open()
        opened.push(part)
      }
      return part
    }
  }

  // A conversation outlives the process that handed it private text, so the hashes go to a file where the store is not one.
  const hashFile = config.store ? undefined : join(dataDir, 'private-hashes.db')
  const privateMemory =
    shared?.privateMemory ??
    createPrivateMemory({
      exists: () => !hashFile || existsSync(hashFile),
      open: lazily(() => openHashStore({ store, hashFile, dataDir, secrets: config.secrets })),
    })

  const embeddingModel = (name: string) => ({
    model: config.models[name]?.model ?? name,
    embed: async (texts: readonly string[], signal: AbortSignal) =>
      (await (await core.models()).route(name).embed(texts, signal)).vectors,
  })

  const core: Core = {
    access,
    store,
    cache,
    offersFilter: config.search.filter_sources,
    models: lazily(async () => {
      const { createModels } = await import('./models/providers/models.ts')
      const { servesAnyModel, unavailableModels: unavailable } = loaded
      return createModels({
        models: config.models,
        unavailable,
        servesAnyModel,
        maxRounds: config.max_rounds,
        env,
        http,
        onNotice: wiring.onNotice,
      })
    }),
    services: {
      searcher,
      privateMemory,
      audit: config.audit && createAudit(auditFile, config.privacy, now),
      documentLinks: documentLinks(collectionSettings.indexed),
      readPages: config.search.read_pages,
      latePages: shared && config.cache.page_ttl > 0 ? createLatePages() : undefined,
      today: (timeZone) => localDate(now(), timeZone ?? config.time_zone),
      fetcher: lazily(async () => {
        const { createFetcher } = await import('./retrieval/pages/create-fetcher.ts')
        const {
          allow_hosts: allowHosts,
          price,
          timeout: timeoutSeconds,
          browser,
          service,
          hosts,
          contact,
        } = config.fetch
        return createFetcher({
          allowHosts,
          hosts,
          contact,
          browser: browser === true ? {} : browser || undefined,
          service,
          price,
          timeoutSeconds,
          env,
          cache,
          ttlSeconds: config.cache.page_ttl,
          ocr: config.ocr,
        })
      }),
      collections: lazily(async () => {
        const { openCollections } = await import('./retrieval/collections/open-collections.ts')
        return openCollections({
          dataDir,
          ...collectionSettings,
          listedBy,
          embeddingModel,
          watch: wiring.watch,
          ocr: config.ocr,
          http,
        })
      }),
      sandbox: lazily(async () => (await import('./runtime/sandbox/sandbox.ts')).createSandbox()),
    },
    async close() {
      await Promise.allSettled([searcher.close(), ...opened.map(async (part) => (await part).close?.())])
      // A search that outlasted its client has been counted by now.
      await access.close()
      if (!shared) auditFile.close()
      await Promise.all([http.close(), shared ? undefined : store.close()])
    },
  }
  if (wiring.watch && Object.keys(collectionSettings.indexed).length > 0) await core.services.collections()
  return core
}
