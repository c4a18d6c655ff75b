import { narrowedRule } from '../core/domain-rule.ts'
import { DoornoteError } from '../core/error.ts'
import type { Format } from '../core/message.ts'
import type { DomainRule, ServerToolName, ServerTools } from '../core/tool.ts'
import { formatOf } from '../models/formats/registry.ts'
import type { Models } from '../models/providers/models.ts'
import type { Route } from '../models/providers/route.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkCollections, checkTool } from '../runtime/access/permissions.ts'
import type { OwnOptions } from './own-options.ts'

const ONLINE = ':online'

export interface Asked {
  model: string
  serverTools: ServerTools
  byOptions?: boolean | undefined
  inboundFormat: Format | undefined
  options: OwnOptions
}

/** Which model answers, and who runs which tools. */
export interface Plan {
  route: Route
  /** What the gateway runs. */
  serverTools: ServerTools
  /** What the provider runs. */
  hosted: ServerTools | undefined
  /** Whether the request already says just this, so that it could go upstream as it is. */
  asDeclared: boolean
  /** Whether the provider may search, though `hosted` does not say so. */
  searchesUnseen?: true
}

export function planTurn(asked: Asked, caller: Caller, models: Models, offersFilter: boolean): Plan {
  const { inboundFormat, options } = asked
  const { separateFetchTool, listsSearchResults = false } = inboundFormat ? formatOf(inboundFormat).capabilities : {}
  const online = asked.model.endsWith(ONLINE) && !models.names.includes(asked.model)
  const name = online ? asked.model.slice(0, -ONLINE.length) : asked.model
  if (!caller.mayUseModel(name)) {
    const message = `The key "${caller.name}" may not use the model ${JSON.stringify(name.slice(0, 100))}.`
    throw new DoornoteError('forbidden', message, { param: 'model' })
  }
  const route = models.route(name)
  const setting = route.settings.web_search

  const byName = !asked.serverTools.search && (online || (setting === 'always' && caller.mayUseTool('web_search')))
  const declared = byName
    ? { ...(!separateFetchTool && { fetch: {} }), ...asked.serverTools, search: {} }
    : asked.serverTools
  const { collections } = options
  if (!declared.search && !declared.fetch && !collections?.length)
    return { route, serverTools: {}, hosted: undefined, asDeclared: true }
  if (setting === 'off' && (declared.search || declared.fetch)) {
    throw new DoornoteError(
      'invalid_request',
      `Web search is off for the model "${name}" (web_search: off in the config).`,
    )
  }

  const tools = permitted(
    {
      ...declared,
      collections,
      filter: declared.filter || (offersFilter && Boolean(declared.search ?? declared.fetch)),
    },
    caller,
    options,
  )
  const atProvider = setting === 'provider' || (asked.byOptions && route.settings.web_search_options === 'provider')
  if (options.placement && (options.placement === 'provider') !== Boolean(atProvider) && !caller.admin) {
    throw new DoornoteError('forbidden', "Only an admin's key may move a model's search.", {
      param: 'doornote.placement',
    })
  }
  const hosts = (options.placement ? options.placement === 'provider' : atProvider) && (tools.search || tools.fetch)
  if (!hosts) return { route, serverTools: tools, hosted: undefined, asDeclared: false }

  if (tools.collections?.length) {
    const message =
      "Private collections cannot be used beside the provider's search, which could send their text out. Search at the gateway."
    throw new DoornoteError('invalid_request', message, { param: 'doornote.collections' })
  }
  const bound = <T extends ServerTools['search' | 'fetch']>(tool: T) =>
    tool && { ...tool, domains: providerRule(caller, tool.domains) }
  // Outside Messages, the provider's search opens pages by itself.
  const hosted = {
    ...tools,
    filter: declared.filter,
    search: bound(tools.search && { listsResults: listsSearchResults, ...tools.search }),
    fetch: separateFetchTool ? bound(tools.fetch) : undefined,
  }
  const whole = Boolean(tools.search) === Boolean(declared.search) && Boolean(tools.fetch) === Boolean(declared.fetch)
  return { route, serverTools: {}, hosted, asDeclared: !byName && whole && caller.domains.length === 0 }
}

/** For a request whose `field` switches on a search that we cannot see into, and so cannot bind by a rule. */
export function withUnseenSearch(plan: Plan, field: string, caller: Caller): Plan {
  checkTool('web_search', caller)
  const obstacle =
    (caller.domains.length > 0 && 'it cannot be held to the domain rules') ||
    (plan.serverTools.collections?.length && 'it could send out the text of private collections') ||
    (plan.route.settings.web_search === 'off' && 'search is off for this model')
  if (!obstacle) return { ...plan, searchesUnseen: true }
  const message = `${field}: this switches on the provider's own search, and ${obstacle}. Take it out of the request.`
  throw new DoornoteError('invalid_request', message, { param: field })
}

/** Providers read an empty allow list as no rule at all. */
function providerRule(caller: Caller, asked: DomainRule | undefined): DomainRule | undefined {
  const rule = narrowedRule([...caller.domains, asked])
  if (rule?.allowed?.length !== 0) return rule
  const message = `No domain is left to search: the request's domain rule and those that bind the key "${caller.name}" allow none in common. Ask for a domain that the key may reach.`
  throw new DoornoteError('invalid_request', message, { param: 'allowed_domains' })
}

/** The tool that a request is about must be allowed. Those that only come along are left out quietly. */
export function permitted(tools: ServerTools, caller: Caller, options: OwnOptions): ServerTools {
  const wanted = (tool: ServerToolName) => options.tools?.includes(tool) ?? true
  const search = wanted('web_search') ? tools.search : undefined
  const fetch = wanted('fetch_url') ? tools.fetch : undefined
  if (search || fetch) checkTool(search ? 'web_search' : 'fetch_url', caller)
  if (tools.collections?.length) checkCollections(tools.collections, caller)
  return {
    ...tools,
    search,
    fetch: caller.mayUseTool('fetch_url') ? fetch : undefined,
    filter: tools.filter && wanted('filter_sources') && caller.mayUseTool('filter_sources'),
  }
}
