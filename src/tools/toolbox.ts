import { setMaxListeners } from 'node:events'
import { DoornoteError } from '../core/error.ts'
import type { CallReport } from '../core/event.ts'
import { isObject, parseObject } from '../core/json.ts'
import { type Message, type ServerCallPart, type ServerResultPart, type ToolCallPart, textOf } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { FunctionTool, ServerToolName } from '../core/tool.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { randomId } from '../runtime/ids.ts'
import { tracedToolCall } from '../runtime/tracing/trace.ts'
import { escapeFraming } from './escape-framing.ts'
import { fetchUrl } from './fetch-url.ts'
import { filterSources } from './filter-sources.ts'
import { guardOf } from './guard/conversation-history.ts'
import type { Conversation } from './guard/known-urls.ts'
import { ANSWER_NOW, renderFailure, renderForLoop } from './render-sources.ts'
import type { ToolServices } from './retrieve.ts'
import { searchDocuments } from './search-documents.ts'
import type { ServerTool, ToolContext, ToolOutput, ToolResult } from './server-tool.ts'
import { SourceRegistry } from './source-registry.ts'
import { textArgument } from './tool-input.ts'
import { webSearch } from './web-search.ts'

export const MAX_CALLS_PER_ROUND = 16
const MAX_QUESTION_LENGTH = 2000
/** Room for the instruction and notices under the sources. */
const FOOTER_TOKENS = 90

export interface Batch {
  calls: readonly ServerCallPart[]
  /** For all the results together. */
  maxTokens: number
  /** Whether the next round is the last, even if the tools are not exhausted. */
  isLast: boolean
  signal: AbortSignal
  onResult(call: ServerCallPart, result: ServerResultPart, report: CallReport): void
}

interface RunningCall {
  call: ServerCallPart
  startedAt: number
  outcome: Promise<ToolResult>
}

export type ToolRequest = Pick<TurnRequest, 'messages' | 'serverTools' | 'tools' | 'fresh' | 'store'> &
  Conversation['request']

/** The server tools of one turn: what the model is offered, how often it may call them, and what it reads back. */
export class Toolbox {
  readonly registry = new SourceRegistry()
  readonly question: string
  readonly today: string
  readonly #tools = new Map<ServerToolName, ServerTool>()
  readonly #uses = new Map<ServerToolName, number>()
  readonly #begun = new Map<ServerCallPart, RunningCall>()
  readonly context: ToolContext
  readonly #clientTools: ToolRequest['tools']
  #callsLeft: number

  /** `messages` gives the conversation so far, this turn's results included. */
  constructor(
    services: ToolServices,
    caller: Caller,
    request: ToolRequest,
    messages = (): readonly Message[] => request.messages,
  ) {
    const { search, fetch, collections = [], filter, maxCalls = Number.POSITIVE_INFINITY } = request.serverTools
    const { fresh, store } = request
    const { registry } = this
    const guard = guardOf({ request, messages, registry, services }, caller)
    this.question = questionOf(request.messages)
    this.#callsLeft = maxCalls
    this.#clientTools = request.tools
    this.today = services.today(search?.location?.timezone)
    const { question, today } = this
    const context = { services, caller, guard, registry, collections, question, today, fresh, store }
    this.context = context
    if (search) this.#offer('web_search', webSearch(search, context))
    if (fetch) this.#offer('fetch_url', fetchUrl(fetch, context))
    if (collections.length > 0)
      this.#offer(
        'search_documents',
        searchDocuments(collections, context, search?.contextSize, request.serverTools.maxDocumentResults),
      )
    if (filter) this.#offer('filter_sources', filterSources(services, registry))
  }

  get definitions(): FunctionTool[] {
    return [...this.#tools.values()].map((tool) => tool.definition)
  }

  get exhausted(): boolean {
    const retrievalTools = [...this.#tools].filter(([name]) => name !== 'filter_sources')
    return this.#callsLeft <= 0 || retrievalTools.every(([name]) => this.isUsedUp(name))
  }

  isUsedUp(tool: ServerToolName): boolean {
    return (this.#uses.get(tool) ?? 0) >= (this.#tools.get(tool)?.maxUses ?? Number.POSITIVE_INFINITY)
  }

  /** The name under which the model is offered a tool, if it is. */
  nameOf(tool: ServerToolName): string | undefined {
    return this.#tools.get(tool)?.definition.name
  }

  /** The tool that a call names. A renamed tool also matches its default name, and `web_fetch` matches fetch_url. */
  toolNamed(name: string): ServerToolName | undefined {
    if (this.#isClientTool(name)) return undefined
    const usual = name === 'web_fetch' ? 'fetch_url' : name
    for (const [tool, { definition }] of this.#tools) if (name === definition.name || usual === tool) return tool
    return undefined
  }

  /** The model's call as a server call, or undefined when the cap over all calls is reached. */
  admit(tool: ServerToolName, made: ToolCallPart): ServerCallPart | undefined {
    if (this.#callsLeft-- <= 0) return undefined
    const given = parseObject(made.arguments) ?? {}
    const input: ServerCallPart['input'] = {}
    const schemas = this.#tools.get(tool)?.definition.parameters?.properties
    for (const name of ['url', 'query', 'code'] as const) {
      const value = isObject(schemas) && name in schemas && textArgument(given, name)
      if (value) input[name] = value
    }
    // The client sees what really happens: the masked query, and the URL of a source number.
    if (tool === 'web_search' && input.query) input.query = this.context.services.searcher.mask(input.query)
    if (input.url) input.url = this.registry.get(Number(input.url.replace(/^\[|\]$/g, '')))?.url ?? input.url
    return { type: 'server_call', id: randomId(), tool, input, made }
  }

  /** Starts the call at `index` of its round, unless that has been done. `run` reports its result. */
  begin(call: ServerCallPart, index: number, signal: AbortSignal): RunningCall {
    const begun = this.#begun.get(call)
    if (begun) return begun
    // Each call listens for the abort, and Node warns of a leak past ten listeners.
    if (index > 0) setMaxListeners(0, signal)
    const startedAt = performance.now()
    const result = tracedToolCall(this.context.caller.trace, call.tool, () => this.#start(call, index, signal))
    const running = { call, startedAt, outcome: result.catch(failedResult) }
    this.#begun.set(call, running)
    return running
  }

  /** Runs the calls in parallel, and reports their results in call order. A failed call is a result too. */
  async run({ calls, maxTokens, isLast, signal, onResult }: Batch): Promise<void> {
    const running = calls.map((call, index) => this.begin(call, index, signal))
    this.#begun.clear()
    const closing = isLast || this.exhausted
    for (const { call, startedAt, outcome } of running) {
      const { toOutput, report } = await outcome
      signal.throwIfAborted()
      const share = Math.min(this.#tools.get(call.tool)?.preferredTokens ?? 0, Math.floor(maxTokens / calls.length))
      const result = this.#resultOf(call, () => toOutput(share - FOOTER_TOKENS))
      await this.context.guard.remember(result.sources, call.tool === 'filter_sources' ? result.content : '')
      if (closing && call === calls.at(-1)) result.text += `\n${ANSWER_NOW}`
      onResult(call, result, { milliseconds: performance.now() - startedAt, ...report })
    }
  }

  async #start({ tool: name, input, made }: ServerCallPart, index: number, signal: AbortSignal): Promise<ToolResult> {
    const tool = this.#tools.get(name)
    if (!tool) throw new DoornoteError('forbidden', `${name} is not available.`)
    if (index >= MAX_CALLS_PER_ROUND) {
      throw new DoornoteError('rate_limited', `At most ${MAX_CALLS_PER_ROUND} calls run in one round.`)
    }
    if (this.isUsedUp(name)) throw new DoornoteError('max_uses_exceeded', `${name} may be used ${tool.maxUses} times.`)
    this.#uses.set(name, (this.#uses.get(name) ?? 0) + 1)
    return tool.run(made ? (parseObject(made.arguments) ?? {}) : input, signal)
  }

  #resultOf({ id: callId, tool }: ServerCallPart, getOutput: () => ToolOutput): ServerResultPart {
    const part = { type: 'server_result', callId, tool } as const
    try {
      const output = getOutput()
      const { sources, notice = '', content } = output
      const text = tool === 'filter_sources' ? escapeFraming(notice, true) : renderForLoop(output, this.today)
      return { text, sources, ...part, ...(content !== undefined && { content }) }
    } catch (error) {
      if (!(error instanceof DoornoteError)) throw error
      return { ...part, text: renderFailure(error), sources: [], error: { code: error.code, message: error.message } }
    }
  }

  #offer(name: ServerToolName, tool: ServerTool) {
    while (this.#isClientTool(tool.definition.name)) tool.definition.name = `doornote_${tool.definition.name}`
    this.#tools.set(name, tool)
  }

  #isClientTool(name: string): boolean {
    return this.#clientTools.some((tool) => (tool.type === 'function' ? tool.name : tool.value.name) === name)
  }
}

/** Delays a failure until its result is due, so that failures too come in call order. */
const failedResult = (error: unknown): ToolResult => ({
  report: error instanceof DoornoteError ? { masked: error.masked } : undefined,
  toOutput() {
    throw error
  },
})

export function questionOf(messages: readonly Message[]): string {
  const asked = messages.findLast(({ role, parts }) => role === 'user' && parts.some((part) => part.type === 'text'))
  return textOf(asked?.parts ?? [])
    .slice(-MAX_QUESTION_LENGTH)
    .trim()
}
