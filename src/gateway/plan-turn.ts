import { narrowedRule } from '../core/domain-rule.ts'
import { DoornoteError } from '../core/error.ts'
import type { Format } from '../core/message.ts'
import type { DomainRule, ServerToolName, ServerTools } from '../core/tool.ts'
import { formatOf } from '../models/formats/registry.ts'
import type { Models } from '../models/providers/models.ts'
import type { Route } from '../models/providers/route.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkCollections, checkModel, checkTool } from '../runtime/access/permissions.ts'
import type { OwnOptions } from './own-options.ts'

const ONLINE = ':online'

export interface PlanInput {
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
  /** Whether the plan equals what the request declared, so that the request can pass through. */
  asDeclared: boolean
  /** Set when the client asked for no search, and the gateway's comes from `web_search: always` or the model's `collections` alone. */
  isImplicit?: boolean
  /** Whether a provider-specific field turns on a search that `hosted` does not describe. */
  hasVendorSearch?: true
}

export function planTurn(input: PlanInput, caller: Caller, models: Models, offersFilter: boolean): Plan {
  const { inboundFormat, options } = input
  const { separateFetchTool } = capabilitiesOf(inboundFormat)
  const online = input.model.endsWith(ONLINE) && !models.names.includes(input.model)
  const name = online ? input.model.slice(0, -ONLINE.length) : input.model
  checkModel(name, caller)
  const route = models.route(name)
  const setting = route.settings.web_search

  const byName = !input.serverTools.search && (online || (setting === 'always' && caller.mayUseTool('web_search')))
  const declared = byName
    ? { ...(!separateFetchTool && { fetch: {} }), ...input.serverTools, search: {} }
    : input.serverTools
  const asked = [...(options.collections ?? []), ...(input.serverTools.collections ?? [])]
  const collections = withModelCollections(asked, route, caller, options)
  const hasOnlyUnasked = !declared.search && asked.length === 0 && collections !== undefined
  if (!declared.search && !declared.fetch && !collections?.length)
    return { route, serverTools: {}, hosted: undefined, asDeclared: true }
  if (declared.search || declared.fetch) checkSearchIsOn(route, name)

  const tools = permitted(
    Object.assign({}, declared, {
      collections,
      filter: declared.filter || (offersFilter && Boolean(declared.search ?? declared.fetch)),
    }),
    caller,
    options,
  )
  if (!runsAtProvider(input, route, caller) || !(tools.search || tools.fetch))
    return {
      route,
      serverTools: tools,
      hosted: undefined,
      asDeclared: false,
      isImplicit: (byName && !online) || hasOnlyUnasked,
    }

  const hosted = { ...hostedTools(tools, caller, inboundFormat), filter: declared.filter }
  const whole = Boolean(tools.search) === Boolean(declared.search) && Boolean(tools.fetch) === Boolean(declared.fetch)
  return { route, serverTools: {}, hosted, asDeclared: !byName && whole && caller.domains.length === 0 }
}

/** A key that may not read one of the model's collections uses the model without it. */
function withModelCollections(asked: readonly string[], { settings }: Route, caller: Caller, { tools }: OwnOptions) {
  const isOffered = caller.mayUseTool('search_documents') && tools?.includes('search_documents') !== false
  const own = settings.collections?.filter((name) => isOffered && caller.mayReadCollection(name)) ?? []
  const all = [...new Set([...asked, ...own])]
  return all.length > 0 ? all : undefined
}

export function checkSearchIsOn({ settings }: Route, name: string): void {
  if (settings.web_search !== 'off') return
  const message = `Web search is off for the model "${name}" (web_search: off in the config).`
  throw new DoornoteError('invalid_request', message)
}

const capabilitiesOf = (format: Format | undefined) => (format ? formatOf(format).capabilities : {})

/** The model's settings decide where its search runs. Only an admin's request may override them. */
function runsAtProvider(
  { byOptions, options: { placement } }: PlanInput,
  { settings }: Route,
  caller: Caller,
): boolean {
  const configured =
    settings.web_search === 'provider' || (byOptions === true && settings.web_search_options === 'provider')
  if (!placement || (placement === 'provider') === configured) return configured
  if (caller.admin) return !configured
  throw new DoornoteError('forbidden', "Only an admin's key may move a model's search.", {
    param: 'doornote.placement',
  })
}

function hostedTools(tools: ServerTools, caller: Caller, inboundFormat: Format | undefined): ServerTools {
  if (tools.collections?.length) {
    const message =
      "Private collections cannot be used beside the provider's search, which could send their text out. Search at the gateway."
    throw new DoornoteError('invalid_request', message, { param: 'doornote.collections' })
  }
  const bound = <T extends ServerTools['search' | 'fetch']>(tool: T) =>
    tool && { ...tool, domains: providerRule(caller, tool.domains) }
  const { separateFetchTool, listsSearchResults = false } = capabilitiesOf(inboundFormat)
  return {
    ...tools,
    search: bound(tools.search && { listsResults: listsSearchResults, ...tools.search }),
    // Where fetching is not a tool of its own, the provider's search opens pages by itself.
    fetch: separateFetchTool || tools.fetch?.extras ? bound(tools.fetch) : undefined,
  }
}

/** For a request whose `field` turns on a provider-specific search, to which no rule of ours can be applied. */
export function withVendorSearch(plan: Plan, field: string, caller: Caller): Plan {
  checkTool('web_search', caller)
  const obstacle =
    (caller.domains.length > 0 && 'it cannot be held to the domain rules') ||
    (plan.serverTools.collections?.length && 'it could send out the text of private collections') ||
    (plan.route.settings.web_search === 'off' && 'search is off for this model')
  if (!obstacle) return { ...plan, hasVendorSearch: true }
  const message = `${field}: this switches on the provider's own search, and ${obstacle}. Take it out of the request.`
  throw new DoornoteError('invalid_request', message, { param: field })
}

/** Providers read an empty allow list as no rule at all. */
function providerRule(caller: Caller, requested: DomainRule | undefined): DomainRule | undefined {
  const rule = narrowedRule([...caller.domains, requested])
  if (rule?.allowed?.length !== 0) return rule
  const message = `No domain is left to search: the request's domain rule and those that bind the key "${caller.name}" allow none in common. Ask for a domain that the key may reach.`
  throw new DoornoteError('invalid_request', message, { param: 'allowed_domains' })
}

/** Fails if the key may not use the request's main tool. Secondary tools that it may not use are dropped. */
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
