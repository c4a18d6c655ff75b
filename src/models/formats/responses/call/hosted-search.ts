import type { JsonObject } from '../../../../core/json.ts'
import type { DomainRule, SearchDeclaration, ServerTools } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotEnforce, cannotExpress } from '../../upstream-errors.ts'
import { FORMAT } from '../wire.ts'

export const MAX_PROVIDER_DOMAINS = 100
const PREVIEW = 'web_search_preview'

export const isVllm = ({ provider }: Upstream) => provider.endsWith('vllm')

const entriesOf = (rule: DomainRule | undefined) => [...(rule?.allowed ?? []), ...(rule?.blocked ?? [])]

export function writeSearchTool(search: SearchDeclaration, upstream: Upstream): JsonObject {
  const { domains, location, contextSize } = search
  const given = search.extras?.[FORMAT] ?? {}
  const entries = entriesOf(domains)
  if (entries.length > 0 && isVllm(upstream)) throw cannotEnforce('A domain rule', upstream)
  const withPath = entries.find((entry) => entry.includes('/'))
  if (withPath) throw cannotEnforce(`A domain rule with a path, ${JSON.stringify(withPath)},`, upstream)
  if (Math.max(domains?.allowed?.length ?? 0, domains?.blocked?.length ?? 0) > MAX_PROVIDER_DOMAINS) {
    throw cannotEnforce(`A list of more than ${MAX_PROVIDER_DOMAINS} domains`, upstream)
  }
  if (search.recency) throw cannotEnforce('A limit on the age of results', upstream)
  // The preview versions ignore filters.
  const type = entries.length > 0 ? 'web_search' : (given.type ?? 'web_search')
  return {
    ...given,
    type: isVllm(upstream) ? PREVIEW : type,
    filters: entries.length > 0 ? { allowed_domains: domains?.allowed, blocked_domains: domains?.blocked } : undefined,
    search_context_size: contextSize,
    user_location: location && { type: 'approximate', ...location },
  }
}

/** The hosted search tool and its call limit. That tool also fetches pages, under the search's domain rule. */
export function writeHosted({ search, fetch, maxCalls }: ServerTools, upstream: Upstream) {
  if (!search) throw cannotExpress('A hosted fetch tool with no search beside it', upstream)
  if (entriesOf(fetch?.domains).length > 0 && JSON.stringify(fetch?.domains) !== JSON.stringify(search.domains)) {
    throw cannotEnforce('A domain rule on fetching alone', upstream)
  }
  const cap = Math.min(...[maxCalls, search.maxUses].map((each) => each ?? Number.POSITIVE_INFINITY))
  return { tool: writeSearchTool(search, upstream), maxCalls: Number.isFinite(cap) ? cap : undefined }
}
