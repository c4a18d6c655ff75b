import { hash } from 'node:crypto'
import { DoornoteError } from '../../core/error.ts'
import type { DomainRule, ServerToolName } from '../../core/tool.ts'
import { matchesWildcard } from '../../core/wildcard.ts'
import type { Store } from '../store/store.ts'
import { createCalendar } from './calendar.ts'
import type { Caller, Use } from './caller.ts'
import { createMeter, type Limits, type MeterDependencies } from './meter.ts'
import { readUsage, USAGE_DAYS, type UsageRow } from './usage.ts'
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
  key: string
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
    onUse,
  }
  const local = createCaller(Object.hasOwn(keys, 'local') ? '(local)' : 'local', { admin: true }, domains, metering)
  const callers = new Map<string, Caller>()
  for (const [name, settings] of Object.entries(keys)) {
    if (!settings.key.trim()) throw new DoornoteError('invalid_config', `keys.${name}.key is blank. Give it a value.`)
    const digest = digestOf(settings.key)
    const duplicate = callers.get(digest)?.name
    if (duplicate !== undefined) {
      throw new DoornoteError(
        'invalid_config',
        `keys.${duplicate} and keys.${name} have the same key. Give each its own.`,
      )
    }
    callers.set(digest, createCaller(name, settings, domains, metering))
  }

  return {
    hasKeys: callers.size > 0,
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
    async usage({ key, days }: { key?: string; days: number }) {
      if (!Number.isInteger(days) || days < 1 || days > USAGE_DAYS) {
        throw new DoornoteError('invalid_request', `days must be a whole number from 1 to ${USAGE_DAYS}.`, {
          param: 'days',
        })
      }
      await metering.usageBuffer.flush()
      const rows: UsageRow[] = []
      for (const day of metering.calendar.lastDays(days)) rows.push(...(await readUsage(counters, day, key)))
      return rows
    },
    /** Writes the last counts. The store stays open. */
    close: metering.usageBuffer.close,
  }
}

function createCaller(
  name: string,
  permissions: Permissions,
  gatewayRule: DomainRule,
  metering: MeterDependencies,
): Caller {
  const { admin = false, models = ['*'], tools, collections = admin ? ['*'] : [] } = permissions
  const ownRule = { allowed: permissions.allowed_domains, blocked: permissions.blocked_domains }
  return {
    name,
    admin,
    domains: [gatewayRule, ownRule].filter((rule) => rule.allowed || rule.blocked),
    mayUseModel: matcherOf(models),
    mayUseTool: (tool) => tools?.includes(tool) ?? true,
    mayReadCollection: matcherOf(collections),
    ...createMeter(name, permissions, metering),
  }
}

function matcherOf(patterns: readonly string[]): (name: string) => boolean {
  return (name) => patterns.some((pattern) => pattern === '*' || matchesWildcard(pattern, name))
}
