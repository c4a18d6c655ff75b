import { type Logger, pino } from 'pino'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { once } from '../../core/once.ts'
import { storeFileOf } from '../../doornote.ts'
import { createAuditFile } from '../../runtime/audit-file.ts'
import { nodeSecret } from '../../runtime/store/node-secret.ts'
import { openStore } from '../../runtime/store/open-store.ts'
import { createSessionStores } from '../../runtime/store/session-store.ts'
import { openTracing } from '../../runtime/tracing/open-tracing.ts'
import { createPrivateMemory, openHashStore } from '../../tools/guard/private-memory.ts'
import { createKeyHistories } from '../mcp/key-histories.ts'
import { createByteBudget } from './byte-budget.ts'
import { createMetrics } from './metrics.ts'
import type { ServerOptions } from './start-server.ts'

export type ServerState = Awaited<ReturnType<typeof openServerState>>

/** All that outlasts a reload of the config. */
export async function openServerState(first: LoadedConfig['config'], options: ServerOptions) {
  let config = first
  const { data_dir: dataDir } = config
  const secrets = config.secrets.length > 0 ? config.secrets : [await nodeSecret(dataDir)]
  const store = await openStore(config.store ?? storeFileOf(config))
  const tracing = await openTracing(options.env, options.onNotice)
  const metrics = createMetrics()
  const log = pino({ level: config.server.log_level, base: undefined }, options.logTo)
  const logOverQuota = overQuotaLogger(log)
  store.onStateChange((fault) =>
    fault ? log.error({ event: 'store_down', reason: fault.message }) : log.warn({ event: 'store_up' }),
  )
  const auditFile = createAuditFile((reason) => log.error({ event: 'audit_lines_dropped', reason }))
  let { onCrowded } = options
  function onHighLoad(): void {
    onCrowded?.()
    onCrowded = undefined
  }

  return {
    store,
    tracing,
    metrics,
    log,
    auditFile,
    cacheStats: { hits: 0, misses: 0 },
    mcpHistories: createKeyHistories(),
    privateMemory: createPrivateMemory({
      exists: () => true,
      open: once(() => openHashStore({ store, hashFile: undefined, dataDir, secrets })),
    }),
    sessionStores: createSessionStores({
      secrets,
      store,
      megabytesOf: (name) => config.keys[name]?.stored_mb ?? config.server.stored_mb,
      onOverQuota(name) {
        metrics.onOverQuota(name)
        logOverQuota(name)
      },
    }),
    load: { openRequests: 0, reserve: createByteBudget(config.server.max_concurrent_mb, onHighLoad), onHighLoad },
    /** Changes nothing if the audit file cannot be opened. */
    apply(next: LoadedConfig['config']): void {
      auditFile.open(next.audit?.file)
      log.level = next.server.log_level
      config = next
    },
    async close(): Promise<void> {
      auditFile.close()
      await Promise.all([tracing?.close(), store.close()])
    },
  }
}

/** Logs at most one line a minute for each key. */
function overQuotaLogger(log: Logger): (key: string) => void {
  const loggedAt = new Map<string, number>()
  return (key) => {
    if (Date.now() - (loggedAt.get(key) ?? 0) < 60_000) return
    loggedAt.set(key, Date.now())
    log.warn({ event: 'stored_mb_reached', key })
  }
}
