import { hash } from 'node:crypto'
import type * as z from 'zod'
import { narrowedRule } from '../../../../core/domain-rule.ts'
import { type JsonObject, stringIn } from '../../../../core/json.ts'
import type { FunctionTool, ServerTools, Tool, ToolChoice } from '../../../../core/tool.ts'
import { LITELLM_SEARCH } from '../../hosted-options.ts'
import { isOpenRouterTool, withFetch, withOpenRouterTools } from '../../openrouter-tools.ts'
import { invalidField, parseRequest } from '../../parse-request.ts'
import { FILE_SEARCH, isOwnFileSearch, readFileSearchTools } from '../file-search.ts'
import { CUSTOM_PARAMETERS, declarationOf, type ToolDeclaration } from '../flat-tools.ts'
import {
  Declaration,
  FORMAT,
  type Item,
  isSearchType,
  NamedDeclaration,
  NamespaceDeclaration,
  type ResponsesRequest,
  SearchOptions,
  ToolsItem,
} from '../wire.ts'

const MAX_NAME_LENGTH = 64

export interface ToolEntry {
  tool: JsonObject
  at: string
}

const isOwnSearch = ({ type, name }: JsonObject) =>
  isSearchType(type) || (type === 'function' && name === LITELLM_SEARCH)

const declaresWebSearch = (tool: JsonObject) => isOwnSearch(tool) || isOpenRouterTool(tool)

export const declaresSearch = (tool: JsonObject) => declaresWebSearch(tool) || isOwnFileSearch(tool)

export function declaredIn({ tools }: ResponsesRequest, items: readonly Item[]): ToolEntry[] {
  const declared = (tools ?? []).map((tool, index) => ({ tool, at: `tools[${index}]` }))
  items.forEach((item, place) => {
    if (item.type !== 'additional_tools' && item.type !== 'tool_search_output') return
    for (const [index, tool] of parseRequest(ToolsItem, item, `input[${place}]`).tools.entries()) {
      declared.push({ tool, at: `input[${place}].tools[${index}]` })
    }
  })
  return declared
}

function allowedBy({ tool_choice: choice }: ResponsesRequest): JsonObject[] | undefined {
  return typeof choice === 'object' && choice?.type === 'allowed_tools' ? (choice.tools ?? []) : undefined
}

export function readServerTools(wire: ResponsesRequest, declared: readonly ToolEntry[]): ServerTools {
  const maxCalls = wire.max_tool_calls ?? undefined
  const allowed = allowedBy(wire)
  const files = allowed?.some(({ type }) => type === FILE_SEARCH) === false ? {} : readFileSearchTools(declared)
  if (allowed?.some(declaresWebSearch) === false) return { ...files, maxCalls }
  const tools = declared.map(({ tool }) => tool)
  return { ...withFetch(withOpenRouterTools(readSearch(wire, declared), tools)), ...files, maxCalls }
}

function readSearch(wire: ResponsesRequest, declared: readonly ToolEntry[]): ServerTools {
  const asFunction = declared.find(({ tool }) => isOwnSearch(tool))?.tool
  if (!asFunction) return {}
  const [first, ...others] = declared
    .filter(({ tool }) => isSearchType(tool.type))
    .map(({ tool, at }) => ({ ...parseRequest(SearchOptions, tool, at), extras: { [FORMAT]: tool } }))
  if (!first) return { search: { name: LITELLM_SEARCH, description: stringIn(asFunction.description) } }
  // There is one search however often it is declared, so it keeps the rule of every declaration.
  const domains = others.length > 0 ? narrowedRule([first, ...others].map((each) => each.domains)) : first.domains
  const listsResults = wire.include?.some((value) => value.startsWith('web_search_call.'))
  return { search: { ...first, domains, listsResults }, fetch: { domains } }
}

const keyOf = (name: unknown, namespace: unknown) => (namespace ? `${namespace}\n${name}` : String(name))

/** The client's tools as plain functions, with a mapping from a model's call back to the declared tool. */
export class ClientTools {
  readonly tools: Tool[] = []
  /** Those that neither we nor the upstream can run. */
  readonly dropped: JsonObject[] = []
  readonly #byKey = new Map<string, FunctionTool>()
  readonly #plainNames: Set<unknown>
  readonly #wire: ResponsesRequest

  constructor(wire: ResponsesRequest, declared: readonly ToolEntry[], takesAnyTool: boolean) {
    this.#wire = wire
    this.#plainNames = new Set(declared.map(({ tool }) => tool.name))
    const allowed = allowedBy(wire)
    const isAllowed = (type: unknown, name?: string, namespace?: string) =>
      allowed?.some((entry) =>
        entry.type === 'namespace'
          ? entry.name === namespace
          : entry.type === type && (!name || (entry.name === name && (entry.namespace ?? namespace) === namespace)),
      ) ?? true

    const add = (tool: JsonObject, at: string, namespace?: ToolDeclaration['namespace']) => {
      const { type } = parseRequest(Declaration, tool, at)
      if (type === 'function' || type === 'custom') {
        const named = parseRequest(NamedDeclaration, tool, at)
        if (!isAllowed(type, named.name, namespace?.name)) return
        const declaration = { declared: { ...tool, name: named.name }, namespace }
        this.#byKey.set(keyOf(named.name, namespace?.name), this.#flatten(named, declaration))
      } else if (type === 'namespace' && !namespace) {
        const { tools, ...group } = parseRequest(NamespaceDeclaration, tool, at)
        for (const [index, inner] of tools.entries()) add(inner, `${at}.tools[${index}]`, group)
      } else if (!takesAnyTool) this.dropped.push(tool)
      else if (isAllowed(type)) {
        this.tools.push({
          type: 'foreign',
          format: FORMAT,
          name: `A tool of type ${JSON.stringify(type)}`,
          value: tool,
        })
      }
    }
    for (const { tool, at } of declared) if (!declaresSearch(tool)) add(tool, at)
    this.tools = [...this.#byKey.values(), ...this.tools]
  }

  /** What the model calls a tool. Upstreams take at most 64 letters, digits, `_` and `-`. */
  flatName(name: string, namespace: string | null | undefined): string {
    if (!namespace) return name
    const joined = `${namespace.replace(/(?<!_)_+$/, '')}__${name}`
    const plain = joined.replace(/[^\w-]/g, '_')
    if (plain === joined && joined.length <= MAX_NAME_LENGTH && !this.#plainNames.has(joined)) return joined
    return `${plain.slice(9 - MAX_NAME_LENGTH)}_${hash('sha256', keyOf(name, namespace)).slice(0, 8)}`
  }

  /** A client's prompt may name tools without their namespace, so a model may too. */
  declarationOf(name: string): ToolDeclaration | undefined {
    const tools = [...this.#byKey.values()]
    const meant = tools.find((tool) => tool.name === name) ?? this.#onlyOneNamed(name)
    return meant && declarationOf(meant)
  }

  choice(): ToolChoice | undefined {
    const choice = this.#wire.tool_choice
    if (typeof choice === 'string' || !choice) return choice ?? undefined
    if (choice.type === 'allowed_tools') return choice.mode
    if (declaresWebSearch(choice)) return { server: 'web_search' }
    const tool = this.#byKey.get(keyOf(choice.name, choice.namespace)) ?? this.#onlyOneNamed(choice.name)
    if (tool) return { name: tool.name }
    const foreign = this.tools.some((each) => each.type === 'foreign' && each.value.type === choice.type)
    if (foreign) return { name: choice.type }
    if (choice.type === FILE_SEARCH && this.#wire.tools?.some(isOwnFileSearch)) return { server: 'search_documents' }
    const named = JSON.stringify(choice.name ?? choice.type)
    throw invalidField('tool_choice', `names ${named}, which is not among the tools that this model can be given`)
  }

  #onlyOneNamed(name: unknown): FunctionTool | undefined {
    const named = [...this.#byKey.values()].filter((tool) => declarationOf(tool)?.declared.name === name)
    return named.length === 1 ? named[0] : undefined
  }

  #flatten(named: z.output<typeof NamedDeclaration>, declaration: ToolDeclaration): FunctionTool {
    const { name, description, parameters, strict, format } = named
    const isCustom = declaration.declared.type === 'custom'
    const grammar = isCustom && format?.definition && `The input must follow this ${format.syntax} grammar:`
    const words = [declaration.namespace?.description, description, grammar && `${grammar}\n${format.definition}`]
    return {
      type: 'function',
      name: this.flatName(name, declaration.namespace?.name),
      description: words.filter(Boolean).join('\n\n') || undefined,
      parameters: isCustom ? CUSTOM_PARAMETERS : (parameters ?? { type: 'object', properties: {} }),
      strict: strict ?? undefined,
      extras: { [FORMAT]: declaration },
    }
  }
}
