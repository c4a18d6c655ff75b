import type { LoadedConfig } from '../../config/loaded-config.ts'
import { DoornoteError, messageOf } from '../../core/error.ts'
import type { Wiring } from '../../doornote.ts'
import type { LogWriter } from '../../runtime/log-writer.ts'
import { isLoopback } from '../../runtime/proxies.ts'
import { type Generation, openGeneration } from './generation.ts'
import { listen } from './listener.ts'
import { reloadable } from './reloadable.ts'
import type { RouteDependencies } from './request-context.ts'
import { openServerState } from './server-state.ts'

/** How long open streams may go on once the server is told to stop. */
export const SHUTDOWN_GRACE_MS = 120_000

export interface ServerOptions extends Pick<Wiring, 'env' | 'now' | 'onNotice'> {
  host: string
  port: number
  logTo: LogWriter
  /** Called once, when hundreds of requests, or large ones, are first open together. */
  onCrowded?: (() => void) | undefined
}

export interface RunningServer extends Readonly<Pick<RouteDependencies, 'core' | 'sessionStoreOf'>> {
  url: string
  /** Reopens the audit file, and serves new requests by the config that `read` gives. A failure is only logged. */
  reload(read: () => Promise<LoadedConfig>): Promise<void>
  /** Takes no new request, and resolves when the open ones have finished. */
  close(graceMs?: number): Promise<void>
}

export async function startServer(first: LoadedConfig, options: ServerOptions): Promise<RunningServer> {
  const { host, port } = options
  if (!isLoopback(host) && Object.keys(first.config.keys).length === 0) {
    const message = `On ${host}, others can reach the gateway, so it needs a key. Set DOORNOTE_API_KEY, or add keys to the config.`
    throw new DoornoteError('invalid_config', message)
  }
  const state = await openServerState(first.config, options)
  const { log } = state
  const generations = new Set<Generation>()
  let current: Generation
  let reloading = Promise.resolve()
  let closing = false

  async function closeGeneration(generation: Generation): Promise<void> {
    await generation.close()
    generations.delete(generation)
  }

  async function switchTo(loaded: LoadedConfig): Promise<void> {
    const next = await openGeneration(loaded, state, options)
    try {
      state.apply(loaded.config)
    } catch (error) {
      await next.close()
      throw error
    }
    generations.add(next)
    current = next
  }

  async function reload(read: () => Promise<LoadedConfig>): Promise<void> {
    if (closing) return
    const old = current
    const logFailure = (event: string) => (error: unknown) => log.error({ event, reason: messageOf(error) })
    try {
      const { loaded, needsRestart } = reloadable(old.loaded, await read())
      await switchTo(loaded)
      log.warn({ event: 'config_reloaded', needs_restart: needsRestart, warnings: loaded.warnings })
      void old
        .drain()
        .then(() => closeGeneration(old))
        .catch(logFailure('config_not_closed'))
    } catch (error) {
      // A rotated audit file is reopened whatever became of the config.
      await Promise.resolve(old.loaded.config).then(state.apply).catch(logFailure('audit_not_reopened'))
      logFailure('config_not_reloaded')(error)
    }
  }

  async function closeAll(): Promise<void> {
    await Promise.allSettled([...generations].map(closeGeneration))
    await state.close()
  }

  const listener = await switchTo(first)
    .then(() => listen(host, port, (request, response) => current.serve(request, response)))
    .catch(async (error: unknown) => {
      await closeAll()
      throw error
    })

  return {
    url: listener.url,
    get core() {
      return current.dependencies.core
    },
    sessionStoreOf: (...given) => current.dependencies.sessionStoreOf(...given),
    reload(read) {
      reloading = reloading.then(() => reload(read))
      return reloading
    },
    async close(graceMs = SHUTDOWN_GRACE_MS) {
      closing = true
      await Promise.all([listener.close(graceMs, () => state.load.openRequests === 0), reloading])
      await closeAll()
    },
  }
}
