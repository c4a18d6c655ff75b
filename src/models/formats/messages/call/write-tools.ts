import { isObject, type JsonObject } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { FetchDeclaration, SearchDeclaration, ServerTools, Tool } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotEnforce, foreignValue } from '../../upstream-errors.ts'
import { WIRE_NAMES } from '../server-blocks.ts'
import { FORMAT, VERSIONS } from '../wire.ts'
import { fieldsOf } from './write-messages.ts'

export function writeTools({ tools, hosted }: ModelRequest, upstream: Upstream): JsonObject[] {
  return [...(hosted ? writeHosted(hosted, upstream) : []), ...tools.map((tool) => writeTool(tool, upstream))]
}

function writeTool(tool: Tool, upstream: Upstream): JsonObject {
  if (tool.type === 'foreign') return foreignValue(tool, FORMAT, upstream)
  const { name, description, parameters, strict, extras } = tool
  const input_schema = parameters.type ? parameters : { type: 'object', ...parameters }
  return { name, description, input_schema, strict: strict || undefined, ...fieldsOf(extras) }
}

function writeHosted({ search, fetch, maxCalls }: ServerTools, upstream: Upstream): JsonObject[] {
  function declare(name: keyof typeof VERSIONS, { domains, maxUses, extras }: SearchDeclaration | FetchDeclaration) {
    const blocked = domains?.blocked?.length ? domains.blocked : undefined
    if (domains?.allowed && blocked)
      throw cannotEnforce('A rule that allows some domains and blocks parts of them', upstream)
    // Anthropic's fetch never matches an entry with a path, so it would open what the rule blocks.
    const withPath = name === 'web_fetch' && blocked?.find((entry) => entry.includes('/'))
    if (withPath) throw cannotEnforce(`A blocked path, ${JSON.stringify(withPath)},`, upstream)
    const caps = [maxUses, maxCalls].filter((cap) => cap !== undefined)
    return {
      type: `${name}_${VERSIONS[name][0]}`,
      name,
      ...extras?.[FORMAT],
      max_uses: caps.length > 0 ? Math.min(...caps) : undefined,
      allowed_domains: domains?.allowed,
      blocked_domains: blocked,
    }
  }

  if (search?.recency) throw cannotEnforce('A limit on the age of results', upstream)
  const { location = {} } = search ?? {}
  const user_location = Object.values(location).some(Boolean) ? { type: 'approximate', ...location } : undefined
  return [
    ...(search ? [{ ...declare('web_search', search), user_location }] : []),
    ...(fetch ? [{ ...declare('web_fetch', fetch), max_content_tokens: fetch.maxContentTokens }] : []),
  ]
}

export function writeToolChoice({ toolChoice: choice, parallelToolCalls }: ModelRequest, mayForce: boolean) {
  if (choice === 'none') return { type: 'none' }
  const single = parallelToolCalls === false ? { disable_parallel_tool_use: true } : undefined
  if (!choice || choice === 'auto' || !mayForce) return single && { type: 'auto', ...single }
  if (choice === 'required') return { type: 'any', ...single }
  return { type: 'tool', name: 'name' in choice ? choice.name : WIRE_NAMES[choice.server], ...single }
}

const NAMED_SCHEMAS = ['properties', '$defs', 'definitions']
const INNER_SCHEMAS = ['items', 'prefixItems', 'anyOf', 'allOf', 'oneOf']

/** Structured output requires `additionalProperties: false`. This only makes the schema stricter. */
export function closedSchema(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(closedSchema)
  if (!isObject(schema)) return schema
  const closed = { ...schema }
  if (schema.properties) closed.additionalProperties ??= false
  for (const key of INNER_SCHEMAS) if (schema[key]) closed[key] = closedSchema(schema[key])
  for (const key of NAMED_SCHEMAS) {
    const named = schema[key]
    if (isObject(named))
      closed[key] = Object.fromEntries(Object.entries(named).map(([name, inner]) => [name, closedSchema(inner)]))
  }
  return closed
}
