import { hash } from 'node:crypto'
import { domainToASCII } from 'node:url'
import { domainEntryError, domainFilter } from '../../core/domain-rule.ts'
import { DoornoteError } from '../../core/error.ts'
import type { DomainRule } from '../../core/tool.ts'

export interface DomainScope {
  allows(url: string): boolean
  /** For the engine: bare hosts, and never narrower than the rules. */
  hint: DomainRule | undefined
  /** The same for the same rules. */
  key: string
}

const OPEN: DomainScope = { allows: () => true, hint: undefined, key: '' }

/** Makes the function that joins a caller's rules with a request's. A key's long lists are parsed only once. */
export function domainScopes(): (keyRules: readonly DomainRule[], asked: DomainRule | undefined) => DomainScope {
  const known = new WeakMap<readonly DomainRule[], DomainScope>()
  return (keyRules, asked) => {
    const scope = known.get(keyRules) ?? keyRules.reduce(narrow, OPEN)
    known.set(keyRules, scope)
    const narrowed = asked ? narrow(scope, asked) : scope
    if (narrowed.hint?.allowed?.length === 0) {
      const message =
        'The domain rules leave no site to search. A request can only narrow the domains that its key allows.'
      throw new DoornoteError('domain_blocked', message)
    }
    return narrowed
  }
}

/** The part of a scope that lies on the sites which a model asked for. */
export function narrowToSites(scope: DomainScope, sites: readonly string[]): DomainScope {
  if (sites.length === 0) return scope
  const allowed = sites.filter((site) => within([hostOf(site)], scope.hint?.blocked ?? []).length === 0)
  const narrowed = narrow(scope, { allowed })
  if (narrowed.hint?.allowed?.length) return narrowed
  throw new DoornoteError('domain_blocked', 'None of those domains is allowed. Search again without "domains".')
}

function narrow(scope: DomainScope, rule: DomainRule): DomainScope {
  if (!rule.allowed && !rule.blocked?.length) return scope
  const fault = [...(rule.allowed ?? []), ...(rule.blocked ?? [])].map(domainEntryError).find(Boolean)
  if (fault) throw new DoornoteError('invalid_request', `In the domain filter, ${fault}.`)
  const allows = domainFilter([rule])
  const allowed = intersect(scope.hint?.allowed, rule.allowed?.map(hostOf))
  // The newest rule goes first, as engines take only so many. One that blocks a path must not hide its whole host.
  const hosts = (rule.blocked ?? []).filter((entry) => !/\/./.test(entry)).map(hostOf)
  const blocked = [...hosts, ...(scope.hint?.blocked ?? [])]
  return {
    allows: (url) => scope.allows(url) && allows(url),
    hint: { ...(allowed && { allowed: [...new Set(allowed)] }), ...(blocked.length > 0 && { blocked }) },
    key: hash('sha256', JSON.stringify([scope.key, rule.allowed, rule.blocked]), 'base64url'),
  }
}

const hostOf = (entry: string) => domainToASCII(entry.split('/', 1)[0] ?? '').replace(/\.$/, '')

function intersect(first: readonly string[] | undefined, second: readonly string[] | undefined) {
  return first && second ? [...within(first, second), ...within(second, first)] : (first ?? second)
}

function within(hosts: readonly string[], parents: readonly string[]): string[] {
  const known = new Set(parents)
  return hosts.filter((host) => host.split('.').some((_, at, labels) => known.has(labels.slice(at).join('.'))))
}
