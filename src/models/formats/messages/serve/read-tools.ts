import type * as z from 'zod'
import { type JsonObject, stringIn } from '../../../../core/json.ts'
import type {
  FetchDeclaration,
  SearchDeclaration,
  ServerTools,
  Tool,
  ToolChoice,
  UrlSource,
} from '../../../../core/tool.ts'
import { LITELLM_SEARCH } from '../../hosted-options.ts'
import { isOpenRouterTool, withOpenRouterTools } from '../../openrouter-tools.ts'
import { extrasOf, invalidField, parseRequest } from '../../parse-request.ts'
import { toolNamed } from '../server-blocks.ts'
import {
  ClientTool,
  FetchTool,
  FORMAT,
  type HostedTool,
  type Prompt,
  SearchTool,
  VERSIONS,
  type UrlSource as WireUrlSource,
} from '../wire.ts'

export const MAX_URL_LENGTH = 250
const FILTERS_FROM = '20260209'
const HOSTED_TYPE = /^(web_search|web_fetch)_(\d{8})$/

export type DeclaredTools = ReturnType<typeof readServerTools>

const isOurs = ({ type, name }: JsonObject) => name === LITELLM_SEARCH || HOSTED_TYPE.test(stringIn(type) ?? '')

export const declaresType = ({ tools }: Prompt, prefix: string) =>
  tools?.some(({ type }) => stringIn(type)?.startsWith(prefix)) ?? false

export function readServerTools({ tools }: Prompt) {
  const serverTools: ServerTools = {}
  // `canPassThrough` turns false on a declaration that Anthropic's API does not accept.
  const declared = { serverTools, citesPages: false, canPassThrough: true }
  tools?.forEach((tool, index) => {
    if (!isOurs(tool)) return
    const at = `tools[${index}]`
    const [, kind, date = ''] = HOSTED_TYPE.exec(stringIn(tool.type) ?? '') ?? []
    if (kind !== 'web_search' && kind !== 'web_fetch') {
      serverTools.search ??= { name: LITELLM_SEARCH, description: stringIn(tool.description) }
      declared.canPassThrough = false
      return
    }
    if (tools.some((other) => other !== tool && other.name === kind && isOurs(other)))
      throw invalidField(at, 'tool names must be unique')
    const version = VERSIONS[kind].findLast((known) => known <= date)
    if (!version) throw invalidField(`${at}.type`, `the oldest version is ${kind}_${VERSIONS[kind][0]}`)
    if (version !== date) declared.canPassThrough = false
    const extras = { [FORMAT]: { ...tool, type: `${kind}_${version}` } }
    const hosted = kind === 'web_search' ? parseRequest(SearchTool, tool, at) : parseRequest(FetchTool, tool, at)
    if (hosted.name === 'web_search')
      serverTools.search = { ...readLimits(hosted, at), location: hosted.user_location ?? undefined, extras }
    else {
      serverTools.fetch = { ...readFetch(hosted, tools, at), extras }
      declared.citesPages = hosted.citations?.enabled ?? false
    }
    if (version >= FILTERS_FROM && !hosted.allowed_callers?.every((caller) => caller === 'direct'))
      serverTools.filter = true
  })
  if (!tools?.some(isOpenRouterTool)) return declared
  return { ...declared, serverTools: withOpenRouterTools(serverTools, tools), canPassThrough: false }
}

function readLimits(tool: HostedTool, at: string): Pick<SearchDeclaration, 'maxUses' | 'domains'> {
  const allowed = tool.allowed_domains?.length ? tool.allowed_domains : undefined
  const blocked = tool.blocked_domains?.length ? tool.blocked_domains : undefined
  if (allowed && blocked) throw invalidField(at, 'give allowed_domains or blocked_domains, not both')
  return { maxUses: tool.max_uses ?? undefined, domains: allowed ? { allowed } : blocked && { blocked } }
}

function readFetch(tool: z.output<typeof FetchTool>, tools: readonly JsonObject[], at: string): FetchDeclaration {
  const declared = new Set(tools.map(({ name }) => name))
  function readSource(
    source: z.output<typeof WireUrlSource> | null | undefined,
    ownName: (name: string) => string,
  ): UrlSource | undefined {
    if (!source || !('tools' in source)) return source?.type
    const names = source.tools.map(({ name }) => {
      if (declared.has(name)) return ownName(name)
      throw invalidField(`${at}.url_sources`, `names ${JSON.stringify(name)}, which is not among the tools`)
    })
    return source.type === 'only' ? { only: names } : { except: names }
  }
  return {
    ...readLimits(tool, at),
    maxContentTokens: tool.max_content_tokens ?? undefined,
    maxUrlLength: MAX_URL_LENGTH,
    fresh: tool.use_cache === false,
    urlSources: {
      userInput: tool.url_sources?.user_input?.type,
      clientResults: readSource(tool.url_sources?.client_tool_results, (name) => name),
      serverResults: readSource(tool.url_sources?.server_tool_results, (name) => toolNamed(name) ?? name),
    },
  }
}

/** A deferred tool is offered once it is `loaded`, unless Anthropic's own tool search is there to load it. */
export function readClientTools(wire: Prompt, loaded: ReadonlySet<unknown>): Tool[] {
  const keepsDeferred = declaresType(wire, 'tool_search_tool')
  const forced = wire.tool_choice?.type === 'tool' && wire.tool_choice.name
  return (wire.tools ?? []).flatMap((tool, index): Tool | Tool[] => {
    const isHidden = tool.defer_loading && !keepsDeferred && !loaded.has(tool.name) && tool.name !== forced
    if (isHidden || isOurs(tool) || isOpenRouterTool(tool)) return []
    if (tool.type != null && tool.type !== 'custom')
      return [{ type: 'foreign', format: FORMAT, name: `A tool of type ${JSON.stringify(tool.type)}`, value: tool }]
    const { type, name, description, input_schema, strict, ...rest } = parseRequest(ClientTool, tool, `tools[${index}]`)
    return {
      type: 'function',
      name,
      description: description ?? undefined,
      parameters: input_schema,
      strict: strict ?? undefined,
      ...extrasOf(FORMAT, rest),
    }
  })
}

export function readToolChoice({ tool_choice: choice, tools }: Prompt): ToolChoice | undefined {
  if (choice?.type !== 'tool') return choice?.type === 'any' ? 'required' : choice?.type
  const { name } = choice
  const named = tools?.filter((each) => each.name === name) ?? []
  if (!named.every(isOurs)) return { name }
  if (named.length > 0 || name === 'web_search') return { server: toolNamed(name) ?? 'web_search' }
  throw invalidField('tool_choice', `names ${JSON.stringify(name)}, which is not among the tools`)
}
