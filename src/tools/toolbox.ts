import { setMaxListeners } from 'node:events'
import { DoornoteError } from '../core/error.ts'
import type { CallReport } from '../core/event.ts'
import { parseObject } from '../core/json.ts'
import { type Message, type ServerCallPart, type ServerResultPart, type ToolCallPart, textOf } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { FunctionTool, ServerToolName } from '../core/tool.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { randomId } from '../runtime/ids.ts'
import { fetchUrl } from './fetch-url.ts'
import { filterSources } from './filter-sources.ts'
import { ANSWER_NOW, renderInstruction, renderSources } from './render-sources.ts'
import { searchDocuments } from './search-documents.ts'
import type { Gathered, ServerTool, ToolContext, ToolServices } from './server-tool.ts'
import { SourceRegistry } from './source-registry.ts'
import { textArgument } from './tool-input.ts'
import { webSearch } from './web-search.ts'

export const MAX_CALLS_PER_ROUND = 16
const MAX_QUESTION_LENGTH = 2000
/** Room for the instruction and notices under the sources. */
const FOOTER_TOKENS = 90
const INPUTS = {
  web_search: ['query'],
  search_documents: ['query'],
  fetch_url: ['url', 'query'],
  filter_sources: ['code'],
} as const

export interface Batch {
  calls: readonly ServerCallPart[]
  /** For all the results together. */
  maxTokens: number
  /** Whether the next round is the last, whatever `exhausted` says. */
  isLast: boolean
  signal: AbortSignal
  onResult(call: ServerCallPart, result: ServerResultPart, report: CallReport): void
}

/** The server tools of one turn: what the model is offered, how often it may call them, and what it reads back. */
export class Toolbox {
  readonly registry = new SourceRegistry()
  readonly question: string
  readonly #tools = new Map<ServerToolName, ServerTool>()
  readonly #uses = new Map<ServerToolName, number>()
  readonly #context: ToolContext
  #callsLeft: number

  constructor(services: ToolServices, caller: Caller, request: TurnRequest, messages: () => readonly Message[]) {
    const { search, fetch, collections, filter, maxCalls = Number.POSITIVE_INFINITY } = request.serverTools
    this.question = questionOf(request.messages)
    this.#callsLeft = maxCalls
    const today = services.today(search?.location?.timezone)
    const context = { services, caller, request, messages, registry: this.registry, question: this.question, today }
    this.#context = context
    if (search) this.#offer('web_search', webSearch(search, context))
    if (fetch) this.#offer('fetch_url', fetchUrl(fetch, context))
    if (collections?.length) this.#offer('search_documents', searchDocuments(collections, context))
    if (filter) this.#offer('filter_sources', filterSources(context))
  }

  get definitions(): FunctionTool[] {
    return [...this.#tools.values()].map((tool) => tool.definition)
  }

  get today(): string {
    return this.#context.today
  }

  /** Whether nothing new can be found any more. */
  get exhausted(): boolean {
    const finders = [...this.#tools].filter(([name]) => name !== 'filter_sources')
    return this.#callsLeft <= 0 || finders.every(([name]) => this.isUsedUp(name))
  }

  isUsedUp(tool: ServerToolName): boolean {
    return (this.#uses.get(tool) ?? 0) >= (this.#tools.get(tool)?.maxUses ?? Number.POSITIVE_INFINITY)
  }

  /** What the model calls a tool, if it is offered. */
  nameOf(tool: ServerToolName): string | undefined {
    return this.#tools.get(tool)?.definition.name
  }

  /** The tool that the model means. It may use the usual name for one declared under another, or Anthropic's for fetch. */
  toolNamed(name: string): ServerToolName | undefined {
    if (this.#isClients(name)) return undefined
    const usual = name === 'web_fetch' ? 'fetch_url' : name
    for (const [tool, { definition }] of this.#tools) if (name === definition.name || usual === tool) return tool
    return undefined
  }

  /** The model's call as a server call, or undefined when the cap over all calls is reached. */
  admit(tool: ServerToolName, made: ToolCallPart): ServerCallPart | undefined {
    if (this.#callsLeft-- <= 0) return undefined
    const given = parseObject(made.arguments) ?? {}
    const input: ServerCallPart['input'] = {}
    for (const name of INPUTS[tool]) {
      const value = textArgument(given, name)
      if (value) input[name] = value
    }
    // The client sees what really happens: the query as it leaves, and the address behind a number.
    if (tool === 'web_search' && input.query) input.query = this.#context.services.searcher.mask(input.query)
    if (input.url) input.url = this.registry.get(Number(input.url.replace(/^\[|\]$/g, '')))?.url ?? input.url
    return { type: 'server_call', id: randomId(), tool, input, made }
  }

  /** Runs the calls at once, and hands over their results in call order. A failed call is a result too. */
  async run({ calls, maxTokens, isLast, signal, onResult }: Batch): Promise<void> {
    const startedAt = performance.now()
    // Each call listens for the abort, and Node warns of a leak past ten listeners.
    if (calls.length > 1) setMaxListeners(0, signal)
    const running = calls.map((call, index) => ({ call, outcome: this.#gather(call, index, signal).catch(asFailure) }))
    const closing = isLast || this.exhausted
    for (const { call, outcome } of running) {
      const gathered = await outcome
      signal.throwIfAborted()
      const share = Math.min(this.#tools.get(call.tool)?.wantedTokens ?? 0, Math.floor(maxTokens / calls.length))
      const result = this.#resultOf(call, gathered, share - FOOTER_TOKENS)
      if (closing && call === calls.at(-1)) result.text += `\n${ANSWER_NOW}`
      const report = 'failure' in gathered ? {} : gathered.report
      onResult(call, result, { ...report, milliseconds: performance.now() - startedAt })
    }
  }

  async #gather({ tool: name, input, made }: ServerCallPart, index: number, signal: AbortSignal): Promise<Gathered> {
    const tool = this.#tools.get(name)
    if (!tool) throw new DoornoteError('forbidden', `${name} is not available.`)
    if (index >= MAX_CALLS_PER_ROUND) {
      throw new DoornoteError('rate_limited', `At most ${MAX_CALLS_PER_ROUND} calls run in one round.`)
    }
    if (this.isUsedUp(name)) throw new DoornoteError('max_uses_exceeded', `${name} may be used ${tool.maxUses} times.`)
    this.#uses.set(name, (this.#uses.get(name) ?? 0) + 1)
    return tool.gather(made ? (parseObject(made.arguments) ?? {}) : input, signal)
  }

  #resultOf({ id: callId, tool }: ServerCallPart, gathered: Gathered | Failure, maxTokens: number): ServerResultPart {
    try {
      if ('failure' in gathered) throw gathered.failure
      const { sources, notice, content } = gathered.present(maxTokens)
      const shown =
        tool === 'filter_sources' || sources.length === 0
          ? [notice]
          : [renderSources(sources), notice, renderInstruction(this.#context.today)]
      const text = shown.filter(Boolean).join('\n\n')
      return { type: 'server_result', callId, tool, text, sources, ...(content !== undefined && { content }) }
    } catch (error) {
      if (!(error instanceof DoornoteError)) throw error
      const { code, message } = error
      return {
        type: 'server_result',
        callId,
        tool,
        text: `The call failed. ${message}`,
        sources: [],
        error: { code, message },
      }
    }
  }

  #offer(name: ServerToolName, tool: ServerTool) {
    while (this.#isClients(tool.definition.name)) tool.definition.name = `doornote_${tool.definition.name}`
    this.#tools.set(name, tool)
  }

  #isClients(name: string): boolean {
    return this.#context.request.tools.some((tool) => (tool.type === 'function' ? tool.name : tool.value.name) === name)
  }
}

interface Failure {
  failure: unknown
}

const asFailure = (failure: unknown): Failure => ({ failure })

export function questionOf(messages: readonly Message[]): string {
  const asked = messages.findLast(({ role, parts }) => role === 'user' && parts.some((part) => part.type === 'text'))
  return textOf(asked?.parts ?? [])
    .slice(-MAX_QUESTION_LENGTH)
    .trim()
}
