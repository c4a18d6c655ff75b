import { hash } from 'node:crypto'
import { DoornoteError } from '../../core/error.ts'
import type { DomainRule, ServerToolName } from '../../core/tool.ts'
import { matchesWildcard } from '../../core/wildcard.ts'
import type { Store } from '../store/store.ts'
import { createCalendar } from './calendar.ts'
import type { Caller, Limits, RequestScope, Use } from './caller.ts'
import { createMeter, type MeterDependencies } from './meter.ts'
import { createPeople } from './people.ts'
import { readUsage, USAGE_DAYS, type UsageFilter, type UsageRow } from './usage.ts'
import { createUsageBuffer } from './usage-buffer.ts'

export type { UsageRow } from './usage.ts'

/** What a key may do. In `models` and `collections`, `*` stands for any text. */
interface Permissions extends Limits {
  admin?: boolean
  /** All by default. */
  models?: readonly string[]
  /** All by default. */
  tools?: readonly ServerToolName[]
  /** By default all for an admin, and none for others. */
  collections?: readonly string[]
  allowed_domains?: readonly string[]
  blocked_domains?: readonly string[]
}

export interface KeySettings extends Permissions {
  /** Any one of a list is taken, so that a key can be rotated. */
  key: string | readonly string[]
}

export interface AccessOptions {
  /** By name. */
  keys: Readonly<Record<string, KeySettings>>
  domains: DomainRule
  store: Store
  /** Where a day ends for caps and usage. The machine's by default. */
  timeZone?: string
  now?: () => Date
  onUse?: (caller: string, use: Use) => void
}

export type Access = ReturnType<typeof createAccess>

/** Keys are looked up by their digests, so the time that a look-up takes tells nothing about a key. */
const digestOf = (key: string) => hash('sha256', key.trim(), 'base64')

export function createAccess({ keys, domains, store, timeZone, now, onUse }: AccessOptions) {
  const { counters } = store
  const metering = {
    counters,
    usageBuffer: createUsageBuffer(counters),
    calendar: createCalendar(timeZone, now),
    people: createPeople(counters),
    onUse,
  }
  const local = createCaller(Object.hasOwn(keys, 'local') ? '(local)' : 'local', { admin: true }, domains, metering)
  const callers = new Map<string, Caller>()
  for (const [name, settings] of Object.entries(keys)) {
    const caller = createCaller(name, settings, domains, metering)
    for (const key of [settings.key].flat()) {
      if (!key.trim()) throw new DoornoteError('invalid_config', `keys.${name}.key is blank. Give it a value.`)
      const digest = digestOf(key)
      const owner = callers.get(digest)?.name ?? name
      if (owner !== name)
        throw new DoornoteError(
          'invalid_config',
          `keys.${owner} and keys.${name} have the same key. Give each its own.`,
        )
      callers.set(digest, caller)
    }
  }

  return {
    hasKeys: callers.size > 0,
    /** One for each key, however many values it has. */
    callers: [...new Set(callers.values())],
    /** The admin caller used by the library, and for every request when no keys are configured. */
    local,
    /** Fails with `unauthenticated` where there are keys and this is none of them. */
    identify(key: string | undefined): Caller {
      if (callers.size === 0) return local
      const caller = key && callers.get(digestOf(key))
      if (caller) return caller
      throw new DoornoteError(
        'unauthenticated',
        key
          ? 'This gateway does not know that API key. Use one of the keys in its config.'
          : 'This gateway needs an API key. Send it as "Authorization: Bearer KEY" or "x-api-key: KEY".',
      )
    },
    /** The last `days` days, today first, of the key with that name or of all. A day with no use has no row. */
    async usage({ days, ...filter }: UsageFilter & { days: number }) {
      if (!Number.isInteger(days) || days < 1 || days > USAGE_DAYS) {
        throw new DoornoteError('invalid_request', `days must be a whole number from 1 to ${USAGE_DAYS}.`, {
          param: 'days',
        })
      }
      await metering.people.settled()
      await metering.usageBuffer.flush()
      const rows: UsageRow[] = []
      for (const day of metering.calendar.lastDays(days))
        for (const row of await readUsage(counters, day, filter)) rows.push(row)
      return rows
    },
    /** Writes the last counts. The store stays open. */
    close: () => metering.people.settled().then(metering.usageBuffer.close),
  }
}

function createCaller(
  name: string,
  permissions: Permissions,
  gatewayRule: DomainRule,
  metering: MeterDependencies,
): Caller {
  const { admin = false, models = ['*'], tools, collections = admin ? ['*'] : [] } = permissions
  const { requests_per_minute, searches_per_day, searches_per_person_per_day, fetches_per_day, spend_per_day } =
    permissions
  const limits = { requests_per_minute, searches_per_day, searches_per_person_per_day, fetches_per_day, spend_per_day }
  const ownRule = { allowed: permissions.allowed_domains, blocked: permissions.blocked_domains }
  const domains = [gatewayRule, ownRule].filter((rule) => rule.allowed || rule.blocked)
  const [mayUseModel, mayReadCollection] = [matcherOf(models), matcherOf(collections)]
  const mayUseTool = (tool: ServerToolName) => tools?.includes(tool) ?? true
  const meter = createMeter(name, permissions, metering)

  function within({ requestId, person, trace }: RequestScope): Caller {
    meter.countRequestOf(person)
    return {
      name,
      admin,
      domains,
      limits,
      requestId,
      person,
      trace,
      mayUseModel,
      mayUseTool,
      mayReadCollection,
      admit: meter.admit,
      charge: (use, work) => meter.charge(person, use, work),
      recordDocumentSearch: () => meter.recordDocumentSearch(person),
      recordTokens: (input, output) => meter.recordTokens(person, input, output),
      within,
    }
  }
  return within({})
}

function matcherOf(patterns: readonly string[]): (name: string) => boolean {
  return (name) => patterns.some((pattern) => pattern === '*' || matchesWildcard(pattern, name))
}
