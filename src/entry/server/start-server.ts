import type { AddressInfo } from 'node:net'
import { type Logger, pino } from 'pino'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { isObject } from '../../core/json.ts'
import { assemble, type Wiring } from '../../doornote.ts'
import type { LogWriter } from '../../runtime/log-writer.ts'
import { isLoopback } from '../../runtime/proxies.ts'
import { nodeSecret } from '../../runtime/store/node-secret.ts'
import { createSessionStores } from '../../runtime/store/session-store.ts'
import { type AppSettings, createApp } from './create-app.ts'
import { createMetrics } from './metrics.ts'
import type { RouteDependencies } from './request-context.ts'

/** How long open streams may go on once the server is told to stop. */
export const SHUTDOWN_GRACE_MS = 120_000
const BACKLOG = 4096

export interface ServerOptions extends Pick<Wiring, 'env' | 'now' | 'onNotice'>, Pick<AppSettings, 'onCrowded'> {
  host: string
  port: number
  logTo: LogWriter
}

export interface RunningServer extends RouteDependencies {
  url: string
  /** Takes no new request, and resolves when the open ones have finished. */
  close(graceMs?: number): Promise<void>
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

export async function startServer(loaded: LoadedConfig, options: ServerOptions): Promise<RunningServer> {
  const { config } = loaded
  const { host, port } = options
  const onLoopback = isLoopback(host)
  if (!onLoopback && Object.keys(config.keys).length === 0) {
    const message = `On ${host}, others can reach the gateway, so it needs a key. Set DOORNOTE_API_KEY, or add keys to the config.`
    throw new DoornoteError('invalid_config', message)
  }
  const secrets = config.secrets.length > 0 ? config.secrets : [await nodeSecret(config.data_dir)]
  const metrics = createMetrics()
  const watch = { onFault: (name: string, fault: string) => options.onNotice?.(`Collection ${name}: ${fault}`) }
  const core = await assemble(loaded, { ...options, defaultStore: 'file', watch, secrets, onUse: metrics.onUse })
  const log = pino({ level: config.server.log_level, base: undefined }, options.logTo)
  const logOverQuota = overQuotaLogger(log)
  core.store.onStateChange((fault) =>
    fault ? log.error({ event: 'store_down', reason: fault.message }) : log.warn({ event: 'store_up' }),
  )
  const sessionStores = createSessionStores({
    secrets,
    store: core.store,
    megabytesOf: (name) => config.keys[name]?.stored_mb ?? config.server.stored_mb,
    onOverQuota(name) {
      metrics.onOverQuota(name)
      logOverQuota(name)
    },
  })
  const dependencies: RouteDependencies = {
    core,
    sessionStoreOf: (caller, store, onRead) => sessionStores(caller.name, { store, onRead }),
    droppedLogLines: () => options.logTo.dropped ?? 0,
  }
  const app = createApp(dependencies, {
    onLoopback,
    allowedHosts: config.server.allowed_hosts,
    allowedOrigins: config.server.allowed_origins,
    maxConcurrentRequests: config.server.max_concurrent_requests,
    maxConcurrentMb: config.server.max_concurrent_mb,
    log,
    metrics,
    onCrowded: options.onCrowded,
  })

  try {
    await app.listen({ host, port, backlog: BACKLOG })
  } catch (error) {
    await core.close()
    const cause =
      isObject(error) && error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : messageOf(error)
    throw new DoornoteError('invalid_config', `Cannot listen on port ${port} of ${host}: ${cause}.`)
  }

  return {
    ...dependencies,
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`,
    async close(graceMs = SHUTDOWN_GRACE_MS) {
      // Closing waits for every connection, even one that was busy when it began, or has never sent a request.
      const sweep = setInterval(() => app.isIdle() && app.server.closeAllConnections(), 50)
      const cutOff = setTimeout(() => app.server.closeAllConnections(), graceMs)
      await app.close()
      clearInterval(sweep)
      clearTimeout(cutOff)
      await core.close()
    },
  }
}
