import type { IncomingMessage, ServerResponse } from 'node:http'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { once } from '../../core/once.ts'
import { assemble } from '../../doornote.ts'
import { isLoopback } from '../../runtime/proxies.ts'
import { createApp } from './create-app.ts'
import type { RouteDependencies } from './request-context.ts'
import type { ServerState } from './server-state.ts'
import type { ServerOptions } from './start-server.ts'

export type Generation = Awaited<ReturnType<typeof openGeneration>>

/** The routes and services of one config. A request stays with the generation that took it. */
export async function openGeneration(loaded: LoadedConfig, state: ServerState, options: ServerOptions) {
  const { server } = loaded.config
  const { metrics, log, load, tracing } = state
  const watching = new AbortController()
  const watch = {
    signal: watching.signal,
    onFault: (name: string, fault: string) => options.onNotice?.(`Collection ${name}: ${fault}`),
  }
  const core = await assemble(loaded, { ...options, watch, shared: state, onUse: metrics.onUse })
  const dependencies: RouteDependencies = {
    core,
    sessionStoreOf: (caller, store, onRead) => state.sessionStores(caller.name, { store, onRead }),
    mcpHistories: state.mcpHistories,
    droppedLogLines: () => options.logTo.dropped ?? 0,
    droppedAuditLines: () => state.auditFile.dropped,
  }
  const app = createApp(dependencies, {
    onLoopback: isLoopback(options.host),
    allowedHosts: server.allowed_hosts,
    allowedOrigins: server.allowed_origins,
    maxConcurrentRequests: server.max_concurrent_requests,
    userHeader: server.user_header.toLowerCase(),
    log,
    metrics,
    load,
    tracing,
  })
  await app.ready()
  let openRequests = 0
  let onIdle: (() => void) | undefined
  function onClose(): void {
    if (--openRequests === 0) onIdle?.()
  }

  return {
    loaded,
    dependencies,
    serve(request: IncomingMessage, response: ServerResponse): void {
      openRequests++
      response.on('close', onClose)
      app.routing(request, response)
    },
    /** Leaves the folders to the next generation, and resolves when no request is open. */
    drain: () =>
      new Promise<void>((resolve) => {
        watching.abort()
        onIdle = resolve
        if (openRequests === 0) resolve()
      }),
    close: once(async () => {
      await app.close()
      await core.close()
    }),
  }
}
