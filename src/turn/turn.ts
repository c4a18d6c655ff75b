import { addUsage, type EventSink, type RoundEnd, usageOf } from '../core/event.ts'
import type { Message, Part } from '../core/message.ts'
import type { ModelRequest, TurnRequest } from '../core/request.ts'
import type { ServerTools } from '../core/tool.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { tracedRound } from '../runtime/tracing/trace.ts'
import type { ToolServices } from '../tools/retrieve.ts'
import { Toolbox } from '../tools/toolbox.ts'
import { ContextBudget } from './context-budget.ts'
import { callWithEarlyStop } from './early-stop.ts'
import { restoreResults } from './history.ts'
import type { Model } from './model.ts'
import { Round, type RoundRules } from './round.ts'

export interface TurnSetting {
  request: TurnRequest
  /** The tools that the provider runs, in place of `request.serverTools`. */
  hosted?: ServerTools | undefined
  /** Whether a provider's own field turns its search on. */
  hasVendorSearch?: boolean | undefined
  model: Model
  services: ToolServices
  caller: Caller
  sink: EventSink
  signal: AbortSignal
}

/** What the steps of one turn share: its tools, its messages and its usage so far. */
export class Turn {
  readonly setting: TurnSetting
  readonly toolbox: Toolbox
  readonly budget: ContextBudget
  readonly earlier: Message[]
  readonly parts: Part[] = []
  usage = usageOf()
  /** Output that the client never sees. It is billed, but does not count against the output limit. */
  hiddenTokens = 0

  constructor(setting: TurnSetting) {
    const { request, model, services, caller } = setting
    this.setting = setting
    this.toolbox = new Toolbox(services, caller, request, () => this.messages())
    this.earlier = restoreResults(request.messages, this.toolbox.registry)
    const { definitions, question } = this.toolbox
    this.budget = new ContextBudget(model, [...request.tools, ...definitions], question, request.maxOutputTokens)
  }

  messages(): Message[] {
    return this.parts.length > 0 ? [...this.earlier, { role: 'assistant', parts: this.parts }] : this.earlier
  }

  outputLeft(): number {
    return (this.setting.request.maxOutputTokens ?? Infinity) - this.usage.outputTokens + this.hiddenTokens
  }

  newRound(text: RoundRules['text'] = 'show', takes: RoundRules['takes'] = () => false): Round {
    const { request, sink, hosted, signal } = this.setting
    // A call to a client's tool later in the round would put ours off until the next request.
    const isSureToRun = request.besideClientCall !== 'defer' || request.tools.length === 0
    return new Round({
      toolbox: this.toolbox,
      sink,
      text,
      takes,
      onServerCall: (call, index) => {
        if (isSureToRun && call.tool === 'web_search' && !call.unasked) this.toolbox.begin(call, index, signal)
      },
      callIdPrefix: request.callIdPrefix,
      cites: !hosted,
      isJson: request.responseFormat !== undefined,
      clientAnswersCalls: request.tools.length > 0 || this.toolbox.definitions.length === 0,
    })
  }

  async callModel(write: () => ModelRequest, sink: EventSink, stopsEarly: boolean): Promise<RoundEnd> {
    const { model, signal, caller } = this.setting
    const startedAt = performance.now()
    const call = () => (stopsEarly ? callWithEarlyStop(model, write, sink, signal) : model.call(write, sink, signal))
    const end = await tracedRound(caller.trace, call, ({ usage }) => usage)
    if (sink instanceof Round) sink.end()
    this.usage = addUsage(this.usage, end.usage)
    this.setting.sink.emit({ type: 'round_end', usage: end.usage, milliseconds: performance.now() - startedAt })
    return end
  }
}
