export interface ScopeFlags {
  collection?: string[]
  domain?: string[]
  excludeDomain?: string[]
  country?: string
  fresh?: boolean
}

export function scopeOf({ collection, domain, excludeDomain, country, fresh }: ScopeFlags) {
  return {
    collections: collection,
    domains: (domain ?? excludeDomain) && { allowed: domain, blocked: excludeDomain },
    location: country === undefined ? undefined : { country },
    fresh,
  }
}
