import { domainToASCII } from 'node:url'
import type { DomainRule } from './tool.ts'
import { startsLike } from './wildcard.ts'

interface Pattern {
  host: string
  /** The path, cut at each `*`. */
  pieces: string[]
}

const HOST = /^([a-z0-9_-]+\.)*[a-z0-9_-]+$/

function parse(entry: string): Pattern {
  const slash = entry.includes('/') ? entry.indexOf('/') : entry.length
  const path = new URL(`http://host${entry.slice(slash)}`).pathname
  return { host: domainToASCII(entry.slice(0, slash)).replace(/\.$/, ''), pieces: comparablePath(path).split('*') }
}

/** Servers read `/%61` and `/a` alike, so a rule must too. */
export function comparablePath(path: string): string {
  return path.replace(/%[0-9a-f]{2}/gi, (code) => {
    const character = String.fromCharCode(Number.parseInt(code.slice(1), 16))
    return /[\w.~-]/.test(character) ? character : code.toUpperCase()
  })
}

/** Why `entry` is not valid in a domain list, or undefined if it is. */
export function domainEntryError(entry: string): string | undefined {
  if (/^[a-z][a-z0-9+.-]*:\/\//i.test(entry)) return `${JSON.stringify(entry)} must not have a scheme`
  const host = entry.split('/', 1)[0] ?? ''
  if (host.includes('*')) return `${JSON.stringify(entry)} has * in its host. Subdomains are included without it`
  if (/[\s?#\\]/.test(host) || !HOST.test(parse(entry).host)) return `${JSON.stringify(entry)} is not a domain`
  return undefined
}

/** A test for URLs that pass every one of the rules. Entries must have passed `domainEntryError`. */
export function domainFilter(rules: readonly (DomainRule | undefined)[]): (url: string) => boolean {
  const parsed = rules.flatMap((rule) =>
    rule?.allowed || rule?.blocked?.length
      ? [{ allowed: rule.allowed?.map(parse), blocked: rule.blocked?.map(parse) }]
      : [],
  )
  if (parsed.length === 0) return () => true
  return (url) => {
    if (!URL.canParse(url)) return false
    const { hostname, pathname } = new URL(url)
    const host = hostname.replace(/\.+$/, '')
    return readingsOf(comparablePath(pathname)).every((path) => {
      const matches = (pattern: Pattern) =>
        (host === pattern.host || host.endsWith(`.${pattern.host}`)) && startsLike(path, pattern.pieces)
      return parsed.every(({ allowed, blocked }) => (allowed?.some(matches) ?? true) && !blocked?.some(matches))
    })
  }
}

/** nginx and others serve `//a` and `/b/..%2Fa` as `/a`, so a rule must also be checked against that path. */
function readingsOf(path: string): string[] {
  if (!/^\/\/|\.\.%2F|%2F\.\./.test(path)) return [path]
  return [path, new URL(`http://host${path.replace(/(?:\/|%2F)+/g, '/')}`).pathname]
}

/** The intersection of `rules`, for a provider that takes only one rule. */
export function narrowedRule(rules: readonly (DomainRule | undefined)[]): DomainRule | undefined {
  const lists = rules.flatMap((rule) => (rule?.allowed ? [rule.allowed] : []))
  const blocked = rules.flatMap((rule) => rule?.blocked ?? [])
  if (lists.length === 0) return blocked.length > 0 ? { blocked } : undefined
  const passes = domainFilter(rules)
  const allowed = [...new Set(lists.flat())].filter((entry) => passes(`https://${entry}`))
  const hostOf = (entry: string) => parse(entry).host
  const inside = domainFilter([{ allowed: allowed.map(hostOf) }])
  const stillNeeded = blocked.filter(
    (entry) => inside(`https://${entry}`) || allowed.some((kept) => hostOf(kept).endsWith(`.${hostOf(entry)}`)),
  )
  return stillNeeded.length > 0 ? { allowed, blocked: stillNeeded } : { allowed }
}
