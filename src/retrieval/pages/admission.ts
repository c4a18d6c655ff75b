import { domainFilter } from '../../core/domain-rule.ts'
import { DoornoteError } from '../../core/error.ts'
import { publicToPrivateError } from './address-guard.ts'
import type { CheckedUrl, GuardedClient } from './guarded-client.ts'
import type { PageOptions } from './page.ts'

/** Checks the further URLs that a source needs for a page. Each method throws if its URL may not be requested. */
export interface Admission {
  /** Names the caller's rules. A page that was read through them is cached only for callers with the same. */
  rules: string
  /** For a URL whose text is read. Every rule binds it. */
  document(url: URL, from: CheckedUrl, signal: AbortSignal): Promise<CheckedUrl>
  /** For a script, a style sheet or data. Allowed domains and robots.txt do not bind it. */
  resource(url: URL, from: CheckedUrl): Promise<CheckedUrl>
}

export function blockedByRule(url: URL, start: URL): DoornoteError {
  const subject = url === start ? url.href : `${start.href} leads to ${url.href}, which`
  return new DoornoteError('domain_blocked', `${subject} is ruled out by allowed_domains or blocked_domains.`)
}

export function createAdmission(
  client: GuardedClient,
  checkRobots: (checked: CheckedUrl, signal: AbortSignal) => Promise<void>,
  { caller, domains, privateOnly }: PageOptions,
): Admission {
  const rules = [...caller.domains, domains].flatMap((rule) => (rule?.allowed || rule?.blocked?.length ? [rule] : []))
  const isAllowed = domainFilter(rules)
  const isNotBlocked = domainFilter(rules.map(({ blocked }) => ({ blocked })))

  async function check(url: URL, from: CheckedUrl, passes: (url: string) => boolean): Promise<CheckedUrl> {
    if (!passes(url.href)) throw blockedByRule(url, from.url)
    // The page's URL holds private text, which its scripts could send on.
    if (privateOnly && url.origin !== from.url.origin && !client.isListed(url)) throw privateOnly.error
    const checked = await client.check(url, from.url)
    if (from.space === 'public' && checked.space === 'private') throw publicToPrivateError(url)
    return checked
  }

  return {
    rules: JSON.stringify([rules, Boolean(privateOnly)]),
    async document(url, from, signal) {
      const checked = await check(url, from, isAllowed)
      await checkRobots(checked, signal)
      return checked
    },
    resource: (url, from) => check(url, from, isNotBlocked),
  }
}
