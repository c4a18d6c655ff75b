import type { DoornoteError } from '../../core/error.ts'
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

/** Replaces the library's name for an invalid option with the flag that the user typed. */
export function withFlagNames({ message, param }: DoornoteError): string {
  const [, flag] = Object.entries(FLAG_OF_OPTION).find(([option]) => param?.startsWith(`options.${option}`)) ?? []
  return flag ? message.replace(/^[^:]+/, flag) : message
}

export function scopeOf({ collection, domain, excludeDomain, country, fresh }: ScopeFlags) {
  return {
    collections: collection,
    domains: (domain ?? excludeDomain) && { allowed: domain, blocked: excludeDomain },
    location: country === undefined ? undefined : { country },
    fresh,
  }
}
