import type { Recency } from './engine.ts'

export const MAX_SITE_OPERATORS = 8
export const RECENCY_DAYS: Record<Recency, number> = { day: 1, week: 7, month: 31, year: 366 }

/** The whole words of `query` that fit a service's limits. */
export function clipQuery(query: string, maxCharacters: number, maxWords?: number): string {
  const words = query.split(' ', maxWords).join(' ')
  if (words.length <= maxCharacters) return words
  const space = words.lastIndexOf(' ', maxCharacters)
  return words.slice(0, space > maxCharacters / 2 ? space : maxCharacters).toWellFormed()
}

/** `query` with `site:` operators. */
export function withSites(query: string, allowed: readonly string[] = [], blocked: readonly string[] = []): string {
  const sites = allowed.map((host) => `site:${host}`)
  const only = sites.length > 1 ? [`(${sites.join(' OR ')})`] : sites
  return [query, ...only, ...blocked.slice(0, MAX_SITE_OPERATORS).map((host) => `-site:${host}`)].join(' ')
}

/** When a period of recency began, in ISO 8601. */
export function since(recency: Recency | undefined): string | undefined {
  return recency && new Date(Date.now() - RECENCY_DAYS[recency] * 86_400_000).toISOString()
}

export function countryName(country: string | undefined): string | undefined {
  return country && new Intl.DisplayNames('en', { type: 'region', fallback: 'none' }).of(country)
}
