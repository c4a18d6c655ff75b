import type { DoornoteError } from '../../core/error.ts'
import type { ToolsOptions } from '../library/types.ts'

/** The flags that `ask` and `search` share. */
export interface ScopeFlags {
  collection?: string[]
  domain?: string[]
  excludeDomain?: string[]
  country?: string
  fresh?: boolean
}

const FLAG_OF_OPTION = {
  collections: '--collection',
  'domains.allowed': '--domain',
  'domains.blocked': '--exclude-domain',
  'location.country': '--country',
}

/** The library names a bad option as a program would write it, and here the user typed a flag. */
export function withFlagNames({ message, param }: DoornoteError): string {
  const [, flag] = Object.entries(FLAG_OF_OPTION).find(([option]) => param?.startsWith(`options.${option}`)) ?? []
  return flag ? message.replace(/^[^:]+/, flag) : message
}

export function scopeOf({
  collection,
  domain,
  excludeDomain,
  country,
  fresh,
}: ScopeFlags): ToolsOptions & Pick<ScopeFlags, 'fresh'> {
  return {
    collections: collection,
    domains: (domain ?? excludeDomain) && { allowed: domain, blocked: excludeDomain },
    location: country === undefined ? undefined : { country },
    fresh,
  }
}
