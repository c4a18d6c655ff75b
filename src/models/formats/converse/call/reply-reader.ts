import { type EventSink, type RoundEnd, type StopReason, type TurnEvent, usageOf } from '../../../../core/event.ts'
import { countIn, stringIn } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { Upstream } from '../../called-format.ts'
import { brokenReply, unfinishedReply } from '../../upstream-errors.ts'
import { wireName } from '../../wire-names.ts'
import {
  type Block,
  type ConverseReply,
  type Delta,
  type Ending,
  GROUNDING,
  type StreamEvent,
  type ToolUse,
} from '../wire.ts'
import type { ConverseCapabilities } from './capabilities.ts'
import { GroundedAnswer } from './grounded-answer.ts'
import { openTextBlock, type TextBlock } from './text-block.ts'
import { ANSWER_TOOL, answerTool } from './write-tools.ts'

const STOP_REASONS = new Map<string, StopReason>([
  ['max_tokens', 'length'],
  ['stop_sequence', 'stop_sequence'],
  ['guardrail_intervened', 'refusal'],
  ['content_filtered', 'refusal'],
  ['refusal', 'refusal'],
  ['model_context_window_exceeded', 'context_window'],
])

type OpenBlock =
  | { kind: 'text'; block: TextBlock }
  | { kind: 'reasoning'; signature: string; redacted: Buffer[] }
  | { kind: 'search'; id: string; input: string }
  | { kind: 'call' | 'answer' | 'skipped' }

function asText(value: unknown): string {
  if (typeof value !== 'string') throw brokenReply('has a text that is not a string')
  return value
}

export class ReplyReader {
  readonly #request: ModelRequest
  readonly #supports: ConverseCapabilities
  readonly #issuer: string
  readonly #out: GroundedAnswer
  readonly #ending: Ending = {}
  #open: OpenBlock | undefined
  #hasCalls = false

  constructor(request: ModelRequest, supports: ConverseCapabilities, { issuer }: Upstream, sink: EventSink) {
    this.#request = request
    this.#supports = supports
    this.#issuer = issuer
    this.#out = new GroundedAnswer({
      issuer,
      cites: !request.responseFormat,
      waitsForSources: !request.stream || Boolean(request.hosted?.search?.listsResults),
      emit: (event) => sink.emit(event),
    })
  }

  readEvent(name: string, event: StreamEvent): void {
    if (name === 'contentBlockDelta') this.#readDelta(event.delta ?? {})
    else if (name === 'contentBlockStart') this.#start(event.start ?? {})
    else if (name === 'contentBlockStop') this.#close()
    else if (name === 'messageStop' || name === 'metadata') this.#readEnding(event)
  }

  readWhole(reply: ConverseReply): void {
    // Checked first, so that an unusable reply fails before any event is emitted, and can be retried.
    this.#readEnding(reply)
    const content = reply.output?.message?.content
    if (!Array.isArray(content)) throw brokenReply('has no message')
    for (const block of content) {
      const { text, toolUse, reasoningContent: thought, citationsContent: cited } = block
      this.#start(block)
      if (toolUse) this.#readInput(JSON.stringify(toolUse.input ?? {}))
      if (thought) this.#addReasoning({ ...thought.reasoningText, redactedContent: thought.redactedContent })
      for (const said of cited?.content ?? [{ text }]) this.#readDelta(said)
      for (const citation of cited?.citations ?? []) this.#readDelta({ citation })
      this.#close()
    }
  }

  end(): RoundEnd {
    const { stopReason, additionalModelResponseFields: more, usage } = this.#ending
    if (!stopReason) throw unfinishedReply()
    this.#close()
    this.#out.end()
    const cacheReadTokens = countIn(usage?.cacheReadInputTokens)
    const cacheWriteTokens = countIn(usage?.cacheWriteInputTokens)
    // Bedrock does not always say which stop sequence matched. If there is only one, it must be that one.
    const { stop = [] } = this.#request
    const onlyStop = stopReason === 'stop_sequence' && stop.length === 1 ? stop[0] : undefined
    return {
      stopReason: STOP_REASONS.get(stopReason) ?? (this.#hasCalls ? 'tool_calls' : 'end'),
      stopSequence: stringIn(more?.stop_sequence ?? more?.delta?.stop_sequence) ?? onlyStop,
      usage: usageOf({
        inputTokens: countIn(usage?.inputTokens) + cacheReadTokens + cacheWriteTokens,
        outputTokens: countIn(usage?.outputTokens),
        cacheReadTokens,
        cacheWriteTokens,
        searches: this.#out.searches,
      }),
    }
  }

  #readEnding(ending: Ending) {
    if (ending.stopReason?.startsWith('malformed_')) throw brokenReply(`was cut off by Bedrock (${ending.stopReason})`)
    Object.assign(this.#ending, ending)
  }

  #start({ toolUse, toolResult }: Block) {
    this.#close()
    if (toolResult) this.#out.addResult(toolResult.toolUseId, toolResult.status === 'error')
    if (toolUse) this.#open = this.#startUse(toolUse)
  }

  #startUse({ toolUseId, name, type }: ToolUse): OpenBlock {
    if (!stringIn(toolUseId) || !stringIn(name)) throw brokenReply('has a call with no id or no name')
    if (this.#request.hosted && name === GROUNDING) return { kind: 'search', id: toolUseId, input: '' }
    if (type === 'server_tool_use') return { kind: 'skipped' }
    this.#out.closeCalls()
    if (name === ANSWER_TOOL && answerTool(this.#request, this.#supports)) return { kind: 'answer' }
    // Converse cannot be asked for one call at a time.
    if (this.#hasCalls && this.#request.parallelToolCalls === false) return { kind: 'skipped' }
    const declared = this.#request.tools.find((tool) => wireName(tool.name) === name)
    this.#emit({ type: 'call_start', id: toolUseId, name: declared?.name ?? name })
    return { kind: 'call' }
  }

  #emit(event: TurnEvent) {
    if (event.type === 'call_start') this.#hasCalls = true
    this.#out.emit(event)
  }

  #readDelta({ text, toolUse, reasoningContent, citation }: Delta) {
    if (text) this.#addText(asText(text))
    else if (toolUse?.input) this.#readInput(asText(toolUse.input))
    else if (reasoningContent) this.#addReasoning(reasoningContent)
    else if (citation) {
      this.#close()
      this.#out.addCitation(citation)
    }
  }

  #readInput(input: string) {
    const open = this.#open
    if (open?.kind === 'call') this.#emit({ type: 'call_delta', arguments: input })
    else if (open?.kind === 'answer') this.#emit({ type: 'text', text: input })
    else if (open?.kind === 'search') open.input += input
  }

  #addText(text: string) {
    if (this.#open?.kind !== 'text') {
      this.#close()
      this.#out.closeCalls()
      this.#open = {
        kind: 'text',
        block: openTextBlock(this.#request, this.#supports.family, (event) => this.#emit(event)),
      }
    }
    this.#open.block.write(text)
  }

  #addReasoning({ text, signature, redactedContent }: NonNullable<Delta['reasoningContent']>) {
    if (this.#open?.kind !== 'reasoning') {
      this.#close()
      this.#open = { kind: 'reasoning', signature: '', redacted: [] }
    }
    this.#open.signature += asText(signature ?? '')
    if (redactedContent) this.#open.redacted.push(Buffer.from(asText(redactedContent), 'base64'))
    if (text) this.#emit({ type: 'reasoning', text: asText(text) })
  }

  #close() {
    const open = this.#open
    this.#open = undefined
    if (open?.kind === 'text') open.block.end()
    else if (open?.kind === 'call') this.#emit({ type: 'call_end' })
    else if (open?.kind === 'search') this.#out.addCall(open.id, open.input)
    else if (open?.kind === 'reasoning') {
      const redacted = Buffer.concat(open.redacted).toString('base64')
      const data = redacted ? { redacted } : open.signature ? { signature: open.signature } : undefined
      this.#emit({ type: 'reasoning_end', opaque: data && { issuer: this.#issuer, data } })
    }
  }
}
