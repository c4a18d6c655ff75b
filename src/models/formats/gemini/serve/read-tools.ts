import type { ServerTools, Tool, ToolChoice } from '../../../../core/tool.ts'
import { LITELLM_SEARCH } from '../../hosted-options.ts'
import { withFetch } from '../../openrouter-tools.ts'
import { extrasOf, invalidField } from '../../parse-request.ts'
import { wireName } from '../../wire-names.ts'
import { FORMAT, type GenerateRequest } from '../wire.ts'
import { toJsonSchema } from './json-schema.ts'

const READ_HERE = ['functionDeclarations', 'googleSearch', 'googleSearchRetrieval', 'urlContext']
/** Google's other tools that send a query out. */
const SEARCHING_TOOL = /^googleMaps$|(Web|Ai)Search$/
const SEARCH_NAMES = [LITELLM_SEARCH, 'web_search', 'google_search', 'googleSearch']

export const declarationsIn = ({ tools = [] }: GenerateRequest) =>
  tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations)

export const hasVendorSearch = ({ tools = [] }: GenerateRequest) =>
  tools.some((tool) => Object.keys(tool).some((kind) => SEARCHING_TOOL.test(kind)))

export function readServerTools(wire: GenerateRequest): ServerTools {
  const declared: ServerTools = {}
  const asFunction = declarationsIn(wire).find(({ name }) => name === LITELLM_SEARCH)
  if (asFunction) declared.search = { name: asFunction.name, description: asFunction.description }
  for (const { googleSearch, googleSearchRetrieval, urlContext } of wire.tools ?? []) {
    const blocked = [...(declared.search?.domains?.blocked ?? []), ...(googleSearch?.excludeDomains ?? [])]
    if (googleSearch || googleSearchRetrieval)
      declared.search = { ...declared.search, domains: blocked.length > 0 ? { blocked } : undefined }
    if (urlContext) declared.fetch = { extras: { [FORMAT]: urlContext } }
  }
  return withFetch(declared)
}

export function readTools(wire: GenerateRequest, serverTools: ServerTools): { tools: Tool[]; toolChoice?: ToolChoice } {
  const { mode, allowedFunctionNames: names = [] } = wire.toolConfig?.functionCallingConfig ?? {}
  const functions = declarationsIn(wire).filter(({ name }) => name !== LITELLM_SEARCH)
  const known = new Set(functions.map(({ name }) => name))
  const unknown = names.find((name) => !known.has(name) && !(serverTools.search && SEARCH_NAMES.includes(name)))
  if (unknown !== undefined) {
    const cause = `names ${JSON.stringify(unknown)}, which is not among the functions`
    throw invalidField('toolConfig.functionCallingConfig.allowedFunctionNames', cause)
  }
  const others = foreignTools(wire)
  // The mode binds functions only, so the built-in tools stay.
  if (mode === 'NONE' && (serverTools.fetch || others.length > 0) && !serverTools.search?.name) return { tools: others }

  const forced = mode === 'ANY' && names.length === 1 ? names[0] : undefined
  const allowed = new Set(names.length > 0 && !forced ? names : known)
  const tools = functions.flatMap(({ name, description, parameters, parametersJsonSchema, ...rest }): Tool[] => {
    const schema = parametersJsonSchema ?? (parameters ? toJsonSchema(parameters) : { type: 'object', properties: {} })
    return allowed.has(name)
      ? [{ type: 'function', name: wireName(name), description, parameters: schema, ...extrasOf(FORMAT, rest) }]
      : []
  })
  const named = forced && (known.has(forced) ? { name: wireName(forced) } : ({ server: 'web_search' } as const))
  return { tools: [...tools, ...others], toolChoice: named || readMode(mode) }
}

function readMode(mode = 'AUTO'): ToolChoice | undefined {
  if (mode === 'ANY') return 'required'
  if (mode === 'NONE') return 'none'
  if (['AUTO', 'VALIDATED', 'MODE_UNSPECIFIED'].includes(mode)) return undefined
  throw invalidField('toolConfig.functionCallingConfig.mode', 'must be AUTO, ANY, NONE or VALIDATED')
}

function foreignTools({ tools = [] }: GenerateRequest): Tool[] {
  return tools.flatMap((tool, index) => {
    const { timeRangeFilter, searchTypes } = tool.googleSearch ?? {}
    const refused = timeRangeFilter ? 'timeRangeFilter' : searchTypes?.imageSearch && 'searchTypes.imageSearch'
    if (refused) {
      const cause =
        "is served only by Google's own search. Leave it out, or use a gemini/ model with web_search: provider"
      throw invalidField(`tools[${index}].googleSearch.${refused}`, cause)
    }
    return Object.entries(tool).flatMap(([kind, value]): Tool[] =>
      READ_HERE.includes(kind)
        ? []
        : [{ type: 'foreign', format: FORMAT, name: `The tool ${kind.slice(0, 100)}`, value: { [kind]: value } }],
    )
  })
}
