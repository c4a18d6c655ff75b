import { DoornoteError } from '../core/error.ts'
import { addUsage, type EventSink, type RoundEnd, type StopReason, type TurnResult, usageOf } from '../core/event.ts'
import type { Message, Part, ServerCallPart } from '../core/message.ts'
import type { ModelRequest, TurnRequest } from '../core/request.ts'
import type { ServerToolName, ServerTools, ToolChoice } from '../core/tool.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { mintCallId } from '../runtime/ids.ts'
import type { ToolServices } from '../tools/server-tool.ts'
import { Toolbox } from '../tools/toolbox.ts'
import { ContextBudget } from './context-budget.ts'
import { callCutShort } from './cut-short.ts'
import { digestOf } from './digest.ts'
import { historyFor, pendingCalls, restoreResults } from './history.ts'
import type { Model } from './model.ts'
import { queryFrom, queryPrompt } from './plain-query.ts'
import { Round, type RoundRules } from './round.ts'

export interface TurnSetting {
  request: TurnRequest
  /** The tools that the provider runs, in place of `request.serverTools`. */
  hosted?: ServerTools | undefined
  model: Model
  services: ToolServices
  caller: Caller
  sink: EventSink
  signal: AbortSignal
}

/**
 * `open`: the model may call our tools. `closing`: it is told to answer. `plain`: it is not offered them, and reads
 * the results as a user's text, which is for a model that cannot call tools, or will not stop.
 */
type Phase = 'open' | 'closing' | 'plain'

/** Enough for a model that thinks before it writes a few words. */
const QUERY_TOKENS = 400

/** Runs one turn: rounds with the model, and its calls to server tools between them. */
export function runTurn(setting: TurnSetting): Promise<TurnResult> {
  return new Turn(setting).run()
}

class Turn {
  readonly #setting: TurnSetting
  readonly #toolbox: Toolbox
  readonly #budget: ContextBudget
  readonly #earlier: Message[]
  readonly #parts: Part[] = []
  #usage = usageOf()
  /** Output that the client never sees. It is billed, but does not eat the answer's limit. */
  #asideTokens = 0
  #phase: Phase
  /** The rounds whose calls have been run. */
  #rounds = 0

  constructor(setting: TurnSetting) {
    const { request, model, services, caller } = setting
    this.#setting = setting
    this.#toolbox = new Toolbox(services, caller, request, () => this.#messages())
    this.#earlier = restoreResults(request.messages, this.#toolbox.registry)
    const { definitions, question, exhausted } = this.#toolbox
    this.#budget = new ContextBudget(model, [...request.tools, ...definitions], question, request.maxOutputTokens)
    this.#phase = !model.callsTools || definitions.length === 0 ? 'plain' : exhausted ? 'closing' : 'open'
  }

  async run(): Promise<TurnResult> {
    const { request, model, hosted } = this.#setting
    if (hosted && (request.privateAnswers || this.#toolbox.registry.all.some((source) => source.private))) {
      const message =
        "This conversation holds private text, which the provider's search could send out. Search at the gateway."
      throw new DoornoteError('invalid_request', message)
    }
    const pending = hosted ? [] : pendingCalls(this.#earlier)
    if (pending.length > 0) await this.#runCalls(pending)
    // Forcing holds for a turn's first round only; kept on, the model could never answer.
    const resumes = pending.length > 0 || this.#earlier.at(-1)?.parts.at(-1)?.type === 'server_result'
    let choice = resumes && request.toolChoice !== 'none' ? undefined : request.toolChoice
    if (!model.callsTools && !resumes) await this.#searchFirst()

    for (; ; choice = choice === 'none' ? choice : undefined) {
      if (this.#outputLeft() <= 0) return this.#result('length')
      const { round, end, holdsSchema } = await this.#playRound(choice)
      const cut = end.stopReason === 'length' || end.stopReason === 'context_window'

      if (round.serverCalls.length > 0 && !(round.hasClientCall && request.besideClientCall === 'defer')) {
        await this.#runCalls(round.serverCalls)
      }
      if (round.hasClientCall) return this.#result(cut ? end.stopReason : 'tool_calls')
      if (round.serverCalls.length > 0) {
        if (this.#phase === 'open' && this.#rounds >= model.maxRounds) return this.#result('pause')
      } else if (end.stopReason === 'pause') {
        if (request.atRoundLimit === 'pause') return this.#result('pause')
        if (++this.#rounds >= model.maxRounds) return this.#result('length')
      } else if (holdsSchema) this.#phase = 'closing'
      else if (cut || end.stopReason === 'refusal') return { ...this.#result(end.stopReason), extras: end.extras }
      else if (this.#phase !== 'plain' && (round.droppedCall || (!round.hasText && this.#rounds > 0)))
        this.#phase = 'plain'
      else {
        const saysTooLittle = !round.hasText || (request.needsEvidence && !round.hasCitation)
        if (saysTooLittle && this.#rounds > 0 && !hosted && !request.responseFormat) this.#sayDigest(round.hasText)
        return this.#result(end.stopReason === 'tool_calls' ? 'end' : end.stopReason, end.stopSequence)
      }
    }
  }

  async #playRound(choice: ToolChoice | undefined): Promise<{ round: Round; end: RoundEnd; holdsSchema: boolean }> {
    const { request, model } = this.#setting
    const open = this.#phase === 'open' && choice !== 'none'
    const forced = open ? this.#forcedSearch(choice) : undefined
    const holdsSchema = open && request.responseFormat !== undefined && !model.callsToolsUnderSchema
    const round = this.#newRound(holdsSchema ? 'hide' : forced ? 'until_call' : 'show', choice !== 'none')

    let end: RoundEnd
    for (;;) {
      try {
        end = await this.#callModel(() => this.#modelRequest(choice, holdsSchema), round, forced !== undefined)
        break
      } catch (error) {
        if (round.started || !(error instanceof DoornoteError)) throw error
        if (error.code === 'context_overflow') {
          if (!this.#budget.shrink(this.#messages())) throw error
        } else if (forced && choice && (error.status === 400 || error.status === 422)) choice = undefined
        else if (this.#phase !== 'plain' && request.tools.length === 0 && refusesTools(error)) {
          this.#phase = 'plain'
          if (open && this.#rounds === 0) await this.#searchFirst()
          return this.#playRound(undefined)
        } else throw error
      }
    }

    if (round.serverCalls.length === 0 && !round.hasClientCall) {
      if (forced || holdsSchema) this.#asideTokens += end.usage.outputTokens
      if (forced) {
        model.noteIgnoredForcing?.()
        await this.#searchFor(round, forced)
      }
    }
    this.#parts.push(...round.parts)
    return { round, end, holdsSchema }
  }

  #modelRequest(choice: ToolChoice | undefined, holdsSchema: boolean): ModelRequest {
    const { request, model, hosted } = this.#setting
    const offered = this.#phase !== 'plain'
    const fitted = this.#budget.fit(this.#messages())
    const wanted = request.maxOutputTokens === undefined ? model.defaultOutputTokens : this.#outputLeft()
    const left = Math.min(wanted ?? Number.POSITIVE_INFINITY, model.maxOutputTokens ?? Number.POSITIVE_INFINITY)
    return {
      ...request,
      messages: historyFor(fitted, {
        nameOf: (tool) => (offered ? this.#toolbox.nameOf(tool) : undefined),
        isHostedHere: (opaque) => hosted !== undefined && model.accepts(opaque),
      }),
      tools: offered ? [...this.#toolbox.definitions, ...request.tools] : request.tools,
      offersClientTools: request.tools.length > 0,
      toolChoice: this.#toolChoice(choice),
      maxOutputTokens: Number.isFinite(left) ? this.#budget.outputLimit(left, fitted) : undefined,
      responseFormat: holdsSchema ? undefined : request.responseFormat,
      hosted,
    }
  }

  #toolChoice(choice: ToolChoice | undefined): ToolChoice | undefined {
    const { request, hosted } = this.#setting
    // The tools stay declared in the closing round, so that prefix caches and signatures hold.
    if (this.#phase === 'closing' && request.tools.length === 0) return 'none'
    if (typeof choice !== 'object' || 'name' in choice || hosted) return choice
    const name = this.#phase === 'open' ? this.#toolbox.nameOf(choice.server) : undefined
    return name ? { name } : undefined
  }

  /** The search that must run in this round, whatever the model does. */
  #forcedSearch(choice: ToolChoice | undefined): ServerToolName | undefined {
    const any = choice === 'required' && this.#setting.request.tools.length === 0
    const named = typeof choice === 'object' && 'server' in choice ? choice.server : undefined
    return this.#searchTools().find((tool) => any || tool === named)
  }

  #searchTools(): ServerToolName[] {
    return (['web_search', 'search_documents'] as const).filter((tool) => this.#toolbox.nameOf(tool))
  }

  /** For a model that calls no tools, every declared search is done before it answers. */
  async #searchFirst() {
    const tools = this.#setting.request.toolChoice === 'none' || this.#toolbox.exhausted ? [] : this.#searchTools()
    if (tools.length === 0) return
    const round = this.#newRound('show', true)
    await this.#searchFor(round, ...tools)
    round.end()
    this.#parts.push(...round.parts)
    await this.#runCalls(round.serverCalls)
  }

  async #searchFor(round: Round, ...tools: ServerToolName[]) {
    const input = JSON.stringify({ query: this.#setting.request.knownQuery ?? (await this.#askForQuery()) })
    for (const tool of tools) {
      round.addServerCall(tool, { type: 'tool_call', id: mintCallId('call'), name: tool, arguments: input }, true)
    }
  }

  async #askForQuery(): Promise<string> {
    let reply = ''
    const sink: EventSink = {
      emit(event) {
        if (event.type === 'text') reply += event.text
      },
      drained: () => undefined,
    }
    const messages = queryPrompt(this.#earlier, this.#toolbox.today)
    const request = { messages, tools: [], maxOutputTokens: QUERY_TOKENS, stream: false }
    const { usage } = await this.#callModel(() => request, sink, true)
    this.#asideTokens += usage.outputTokens
    return queryFrom(reply, this.#toolbox.question)
  }

  async #callModel(write: () => ModelRequest, sink: EventSink, isAside: boolean): Promise<RoundEnd> {
    const { model, signal } = this.#setting
    const startedAt = performance.now()
    const end = await (isAside ? callCutShort(model, write, sink, signal) : model.call(write, sink, signal))
    if (sink instanceof Round) sink.end()
    this.#usage = addUsage(this.#usage, end.usage)
    this.#setting.sink.emit({ type: 'round_end', usage: end.usage, milliseconds: performance.now() - startedAt })
    return end
  }

  async #runCalls(calls: readonly ServerCallPart[]) {
    const { request, model, sink, signal } = this.#setting
    const atLimit = ++this.#rounds >= model.maxRounds && request.atRoundLimit === 'answer'
    const isLast = atLimit || this.#phase !== 'open'
    await this.#toolbox.run({
      calls,
      maxTokens: this.#budget.forResults(this.#messages(), isLast),
      // A model that is offered no tool need not be told to stop calling it.
      isLast: isLast && this.#phase !== 'plain',
      signal,
      onResult: (call, result, report) => {
        this.#parts.push(result)
        if (!result.error && call.tool === 'web_search') this.#usage.searches++
        if (!result.error && call.tool === 'fetch_url') this.#usage.fetches++
        sink.emit({ type: 'server_result', call, result, report })
      },
    })
    if (this.#phase !== 'open') this.#phase = 'plain'
    else if (atLimit || this.#toolbox.exhausted) this.#phase = 'closing'
  }

  #newRound(text: RoundRules['text'], mayCall: boolean): Round {
    const { request, sink, hosted } = this.#setting
    const toolbox = this.#toolbox
    const phase = this.#phase
    return new Round({
      toolbox,
      sink,
      text,
      callIdPrefix: request.callIdPrefix,
      cites: !request.responseFormat && !hosted,
      // A call past `max_uses` is taken, so that the client sees the error that its format has for it.
      takes: (tool) => mayCall && (phase === 'open' || (phase === 'closing' && toolbox.isUsedUp(tool))),
      clientAnswersCalls: request.tools.length > 0 || toolbox.definitions.length === 0,
    })
  }

  #sayDigest(followsText: boolean) {
    const found = this.#parts.flatMap((part) => (part.type === 'server_result' ? part.sources : []))
    const failure = this.#parts.findLast((part) => part.type === 'server_result')?.error?.message
    const round = this.#newRound('show', false)
    const digest = digestOf(found) || failure || 'The search found no results.'
    round.emit({ type: 'text', text: followsText ? `\n\n${digest}` : digest })
    round.end()
    this.#parts.push(...round.parts)
  }

  #messages(): Message[] {
    return this.#parts.length > 0 ? [...this.#earlier, { role: 'assistant', parts: this.#parts }] : this.#earlier
  }

  #outputLeft(): number {
    const limit = this.#setting.request.maxOutputTokens ?? Number.POSITIVE_INFINITY
    return limit - this.#usage.outputTokens + this.#asideTokens
  }

  #result(stopReason: StopReason, stopSequence?: string): TurnResult {
    return { stopReason, stopSequence, usage: this.#usage, parts: this.#parts, sources: this.#toolbox.registry.all }
  }
}

/** Ollama and vLLM say so when the model, or the way that it was started, cannot call tools. */
export function refusesTools({ code, message }: DoornoteError): boolean {
  return (
    code === 'upstream_refused' &&
    /not support tools|tool.call.parser|tools param requires|tool use.*not supported|support tool use/i.test(message)
  )
}
