import * as z from 'zod'
import { narrowedRule } from '../../core/domain-rule.ts'
import type { JsonObject } from '../../core/json.ts'
import type { DomainRule, FetchDeclaration, SearchDeclaration, ServerTools } from '../../core/tool.ts'
import { DEFAULT_RESULTS } from '../../tools/web-search.ts'
import { ContextSize, DomainList, Location } from './hosted-options.ts'
import { invalidField, parseRequest } from './parse-request.ts'

export const OPENROUTER_SEARCH = 'openrouter:web_search'
const OPENROUTER_FETCH = 'openrouter:web_fetch'

export const isOpenRouterTool = ({ type }: JsonObject) => type === OPENROUTER_SEARCH || type === OPENROUTER_FETCH

const count = z.int().positive().nullish()

/** Of both tools. `engine` and `max_characters` are not read: the engines and the passages are the gateway's. */
const Parameters = z.object({
  max_uses: count,
  max_results: count,
  max_total_results: count,
  max_content_tokens: count,
  search_context_size: ContextSize.nullish(),
  user_location: Location.nullish(),
  allowed_domains: DomainList.nullish(),
  excluded_domains: DomainList.nullish(),
  blocked_domains: DomainList.nullish(),
})

type Parameters = z.output<typeof Parameters>

/** What OpenRouter's two tool types declare. They have the same shape in every format. */
function readOpenRouterTools(tools: readonly JsonObject[] | null | undefined): ServerTools {
  const declared: ServerTools = {}
  tools?.forEach((tool, index) => {
    if (!isOpenRouterTool(tool)) return
    const parameters = parseRequest(Parameters, tool.parameters ?? {}, `tools[${index}].parameters`)
    const isSearch = tool.type === OPENROUTER_SEARCH
    if (isSearch ? declared.search : declared.fetch) throw invalidField(`tools[${index}]`, 'is declared twice')
    if (isSearch) declared.search = readSearch(parameters)
    else declared.fetch = readFetch(parameters)
  })
  return declared
}

/** A format's own declarations, with OpenRouter's. A tool declared both ways would have two sets of rules. */
export function withOpenRouterTools(own: ServerTools, tools: readonly JsonObject[] | null | undefined): ServerTools {
  const { search, fetch } = readOpenRouterTools(tools)
  if (search && own.search) throw invalidField('tools', `${OPENROUTER_SEARCH} declares the search a second time`)
  if (fetch && own.fetch?.extras) throw invalidField('tools', `${OPENROUTER_FETCH} declares the fetch a second time`)
  // Where a search brings its fetch, its domain rule holds for that fetch too.
  const domains = own.fetch?.domains ? narrowedRule([own.fetch.domains, fetch?.domains]) : fetch?.domains
  return { ...own, ...(search && { search }), ...(fetch && { fetch: { ...fetch, domains } }) }
}

/** Outside Messages, a search brings `fetch_url` with it, under the same domain rule. */
export const withFetch = (tools: ServerTools): ServerTools =>
  tools.search && !tools.fetch ? Object.assign({}, tools, { fetch: { domains: tools.search.domains } }) : tools

function readSearch(parameters: Parameters): SearchDeclaration {
  const { max_uses: maxUses, max_results: each, max_total_results: total } = parameters
  const maxResults = total ? Math.min(each ?? DEFAULT_RESULTS, total) : (each ?? undefined)
  return {
    maxUses: total && maxResults ? Math.min(maxUses ?? total, Math.floor(total / maxResults)) : (maxUses ?? undefined),
    maxResults,
    domains: readDomains(parameters),
    contextSize: parameters.search_context_size ?? undefined,
    location: parameters.user_location ?? undefined,
  }
}

function readFetch(parameters: Parameters): FetchDeclaration {
  const { max_uses: maxUses, max_content_tokens: maxContentTokens } = parameters
  return {
    maxUses: maxUses ?? undefined,
    maxContentTokens: maxContentTokens ?? undefined,
    domains: readDomains(parameters),
  }
}

function readDomains({ allowed_domains, excluded_domains, blocked_domains }: Parameters): DomainRule | undefined {
  const blocked = [...(excluded_domains ?? []), ...(blocked_domains ?? [])]
  return narrowedRule([{ allowed: allowed_domains?.length ? allowed_domains : undefined, blocked }])
}
