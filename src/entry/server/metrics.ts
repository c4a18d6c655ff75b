import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { Use } from '../../runtime/access/caller.ts'
import type { RequestContext, RouteDependencies } from './request-context.ts'

/** Prometheus metrics. Every label comes from the config or the route table, so a client cannot make them grow. */
export function createMetrics() {
  const registry = new Registry()
  const registers = [registry]
  const counter = <Label extends string>(name: string, help: string, labelNames: Label[]) =>
    new Counter({ name: `doornote_${name}_total`, help, labelNames, registers })
  const gauge = <Label extends string>(name: string, help: string, labelNames: Label[] = []) =>
    new Gauge({ name: `doornote_${name}`, help, labelNames, registers })

  const requests = counter('requests', 'Requests, by route and status', ['route', 'status'])
  const tokens = counter('tokens', 'Model tokens, by key and direction', ['key', 'direction'])
  const searches = counter('searches', 'Searches that were charged', ['key', 'engine'])
  const fetches = counter('fetches', 'Fetches that were charged', ['key'])
  const spend = counter('spend_dollars', 'What searches and fetches cost', ['key'])
  const lookups = counter('cache_lookups', 'Cache look-ups, by result', ['result'])
  const dropped = counter('log_lines_dropped', 'Log lines that could not be written', [])
  const unaudited = counter('audit_lines_dropped', 'Audit lines that could not be written', [])
  const notStored = counter('turns_over_cap', 'Writes that were refused at the cap on stored turns', ['key'])
  const store = gauge('store_up', '0 while the store does not answer, cannot be written or is damaged')
  const open = gauge('open_requests', 'Requests being served')
  const engines = gauge('engine_up', '0 while an engine fails or rests', ['engine'])
  const duration = new Histogram({
    name: 'doornote_request_seconds',
    help: 'Time to the end of the reply',
    labelNames: ['route'],
    buckets: [0.01, 0.05, 0.25, 1, 2.5, 10, 30, 120],
    registers,
  })
  let collectsProcess = false

  return {
    contentType: registry.contentType,
    onUse(key: string, use: Use) {
      if (use.kind === 'search') searches.inc({ key, engine: use.engine })
      else fetches.inc({ key })
      if (use.price > 0) spend.inc({ key }, use.price)
    },
    onOverQuota: (key: string) => notStored.inc({ key }),
    onRequestEnd(route: string, status: number, milliseconds: number, { usage, identified }: RequestContext) {
      requests.inc({ route, status })
      duration.observe({ route }, milliseconds / 1000)
      if (!usage?.inputTokens || !identified) return
      tokens.inc({ key: identified.name, direction: 'input' }, usage.inputTokens)
      tokens.inc({ key: identified.name, direction: 'output' }, usage.outputTokens)
    },
    async render(
      { core, droppedLogLines, droppedAuditLines }: RouteDependencies,
      openRequests: number,
    ): Promise<string> {
      // Process metrics monitor the event loop and the garbage collector, so they start only on the first scrape.
      if (!collectsProcess) collectDefaultMetrics({ register: registry })
      collectsProcess = true
      const { hits, misses } = core.cache.stats()
      lookups.reset()
      lookups.inc({ result: 'hit' }, hits)
      lookups.inc({ result: 'miss' }, misses)
      dropped.reset()
      dropped.inc(droppedLogLines())
      unaudited.reset()
      unaudited.inc(droppedAuditLines())
      store.set(
        await core.store.check().then(
          () => 1,
          () => 0,
        ),
      )
      open.set(openRequests)
      for (const { name, state } of core.services.searcher.health())
        engines.set({ engine: name }, state === 'ok' || state === 'untried' ? 1 : 0)
      return registry.metrics()
    },
  }
}

export type Metrics = ReturnType<typeof createMetrics>
