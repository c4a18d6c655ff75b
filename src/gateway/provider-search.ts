import type { TurnEvent } from '../core/event.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { auditedUrl } from '../tools/audit.ts'
import type { Core } from './core.ts'
import type { Plan } from './plan-turn.ts'

const ENGINE = 'provider'

/** A provider's searches cannot be counted beforehand, so a request that may search there counts as one. */
export function chargeProviderSearch<T>(
  { services: { audit } }: Core,
  { hosted, hasVendorSearch }: Plan,
  caller: Caller,
  work: () => Promise<T>,
): Promise<T> {
  if (!hosted && !hasVendorSearch) return work()
  const charged = () => caller.charge({ kind: 'search', engine: ENGINE, price: 0 }, work)
  return audit ? audit.around(caller, { tool: 'provider_request', engine: ENGINE, urls: [] }, charged) : charged()
}

/** Records a search or fetch that the provider says it ran. Our own calls have a report, and their own lines. */
export function auditProviderSearch(
  { services: { audit } }: Core,
  caller: Caller,
  { call: { tool, input }, result, report }: Extract<TurnEvent, { type: 'server_result' }>,
): void {
  if (!audit || report) return
  const urls = [...new Set([input.url ?? [], result.sources.map(({ url }) => url)].flat().map(auditedUrl))]
  const query = input.query && audit.mask(input.query)
  audit.record(caller, { tool, query, engine: ENGINE, urls }, result.error?.code ?? 'ok')
}
