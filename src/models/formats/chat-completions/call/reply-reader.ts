import { append } from '../../../../core/append.ts'
import type { EventSink, StopReason, Usage } from '../../../../core/event.ts'
import { isObject, type JsonObject, objectIn } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import { type Citation, providerCitation } from '../../../../core/source.ts'
import { randomId } from '../../../../runtime/ids.ts'
import type { CallDelta, ChatReply, Delta } from '../wire.ts'
import { type AssembledCall, argumentsOf, CallAssembly } from './call-assembly.ts'
import { LeakFilter } from './leak-filter.ts'
import { errorInReply, readUsage } from './read-outcome.ts'

const STOP_REASONS = new Map<unknown, StopReason>([
  ['length', 'length'],
  ['model_length', 'length'],
  ['content_filter', 'refusal'],
])
const DETAIL_FIELDS = ['reasoning_details', 'thinking_blocks'] as const

/** Turns a reply's chunks, or a whole reply, into events in which parts never interleave. */
export class ReplyReader {
  usage: Usage | undefined
  finishReason: string | undefined
  hasChoice = false
  /** All that the model wrote, for when the upstream does not count it. */
  written = ''
  readonly #sink: EventSink
  readonly #issuer: string
  readonly #leaks: LeakFilter
  readonly #assembly = new CallAssembly()
  readonly #callExtras = new Map<AssembledCall, JsonObject>()
  /** The call whose pieces are passed on as they come. Later calls wait until it ends. */
  #activeCall: AssembledCall | undefined
  #nextCall = 0
  #hasCalls = false
  #refused = false
  #textAfterCalls = ''
  #reasoning: { field?: string; details?: Record<string, unknown[]> } | undefined
  readonly #citations: Citation[] = []
  readonly #takesCitations: boolean

  constructor(request: ModelRequest, sink: EventSink, issuer: string) {
    this.#sink = sink
    this.#issuer = issuer
    this.#takesCitations = request.hosted !== undefined
    this.#leaks = new LeakFilter(request.tools, request.responseFormat === undefined, {
      text: (text) => {
        this.#endReasoning()
        sink.emit({ type: 'text', text })
      },
      reasoning: (text) => this.#addReasoning(text),
      call: (name, input) => {
        this.#startCall({ id: `call_${randomId()}`, name, arguments: input })
        sink.emit({ type: 'call_end' })
      },
    })
  }

  read(reply: ChatReply): void {
    const error = errorInReply(reply)
    if (error) throw error
    if (reply.usage || reply.x_groq) this.usage = readUsage(reply) ?? this.usage
    const choice = reply.choices?.[0]
    if (!choice) return
    this.hasChoice = true
    if (choice.finish_reason) this.finishReason = choice.finish_reason
    const delta = choice.delta ?? choice.message
    if (delta) this.#readDelta(delta, !choice.delta)
  }

  /** The stop reason depends on whether there were calls, because servers often send a wrong finish reason. */
  end(): StopReason {
    this.#leaks.end()
    this.#advanceCalls(true)
    this.#leaks.write(this.#textAfterCalls)
    this.#leaks.end()
    this.#endReasoning()
    if (this.#citations.length > 0)
      this.#sink.emit({ type: 'cite', citations: this.#citations, marker: '', markerKind: 'none' })
    return STOP_REASONS.get(this.finishReason) ?? (this.#hasCalls ? 'tool_calls' : this.#refused ? 'refusal' : 'end')
  }

  #readDelta(delta: Delta, whole: boolean) {
    const { content, reasoning, reasoning_content, refusal, tool_calls } = delta
    if (reasoning_content && typeof reasoning_content === 'string')
      this.#addReasoning(reasoning_content, 'reasoning_content')
    else if (reasoning && typeof reasoning === 'string') this.#addReasoning(reasoning, 'reasoning')
    if (delta.reasoning_details || delta.thinking_blocks) this.#keepDetails(delta)

    if (typeof content === 'string') this.#addText(content)
    else if (Array.isArray(content)) for (const part of content) this.#readPart(part)
    if (refusal && typeof refusal === 'string') {
      this.#refused = true
      this.#addText(refusal)
    }
    if (this.#takesCitations && Array.isArray(delta.annotations))
      this.#citations.push(...delta.annotations.flatMap(readCitation))
    if (Array.isArray(tool_calls)) for (const piece of tool_calls) if (isObject(piece)) this.#readCall(piece, whole)
  }

  /** Mistral sends its content, and its thinking, as lists of parts. */
  #readPart(part: unknown) {
    if (!isObject(part)) return
    if (typeof part.text === 'string') this.#addText(part.text)
    for (const thought of Array.isArray(part.thinking) ? part.thinking : []) {
      if (isObject(thought) && typeof thought.text === 'string') this.#addReasoning(thought.text)
    }
  }

  #addText(text: string) {
    if (!text) return
    this.written = append(this.written, text)
    if (this.#assembly.calls.length > 0) this.#textAfterCalls += this.#textAfterCalls || text.trim() ? text : ''
    else this.#leaks.write(text)
  }

  #addReasoning(text: string, field?: string) {
    if (this.#activeCall) return
    this.written = append(this.written, text)
    this.#reasoning ??= {}
    if (field) this.#reasoning.field = field
    this.#sink.emit({ type: 'reasoning', text })
  }

  /** OpenRouter and LiteLLM carry their upstream's signatures in these, and want them back as they came. */
  #keepDetails(delta: Delta) {
    for (const field of DETAIL_FIELDS) {
      const pieces = delta[field]
      if (!Array.isArray(pieces) || pieces.length === 0) continue
      this.#reasoning ??= {}
      this.#reasoning.details ??= {}
      this.#reasoning.details[field] = pieces.reduce(addDetail, this.#reasoning.details[field] ?? [])
    }
  }

  #endReasoning() {
    const data = this.#reasoning
    if (!data) return
    this.#reasoning = undefined
    this.#sink.emit({
      type: 'reasoning_end',
      opaque: data.field || data.details ? { issuer: this.#issuer, data } : undefined,
    })
  }

  #readCall(piece: CallDelta, whole: boolean) {
    const { index, id, type, function: called, ...extras } = piece
    if (this.#assembly.calls.length === 0) this.#leaks.end()
    const call = this.#assembly.add(piece, whole)
    const input = argumentsOf(piece)
    this.written += input
    if (Object.values(extras).some((value) => value != null))
      this.#callExtras.set(call, Object.assign(this.#callExtras.get(call) ?? {}, extras))
    if (call !== this.#activeCall) this.#advanceCalls(false)
    else if (input) this.#sink.emit({ type: 'call_delta', arguments: input })
  }

  #advanceCalls(atEnd: boolean) {
    for (;;) {
      const next = this.#assembly.calls[this.#nextCall]
      if (this.#activeCall) {
        // Pieces of parallel calls may interleave, so a call ends early only if its arguments are complete.
        if (!atEnd && !(next?.name && this.#activeCall.progress.isComplete)) return
        const data = this.#callExtras.get(this.#activeCall)
        this.#sink.emit({ type: 'call_end', opaque: data && { issuer: this.#issuer, data } })
        this.#activeCall = undefined
      }
      if (!next || (!next.name && !atEnd)) return
      this.#nextCall++
      if (!next.name) continue
      this.#startCall(next)
      this.#activeCall = next
    }
  }

  #startCall({ id, name, arguments: input }: Pick<AssembledCall, 'id' | 'name' | 'arguments'>) {
    this.#endReasoning()
    this.#hasCalls = true
    this.#sink.emit({ type: 'call_start', id, name })
    if (input) this.#sink.emit({ type: 'call_delta', arguments: input })
  }
}

/** Streamed details come as pieces of one block: many with text, then one with the signature. */
function addDetail(blocks: unknown[], piece: unknown): unknown[] {
  const last = objectIn(blocks.at(-1))
  const field = ['text', 'thinking', 'summary'].find((name) => typeof last[name] === 'string')
  if (field && isObject(piece) && last.type === piece.type && last.index === piece.index && !last.signature) {
    blocks[blocks.length - 1] = { ...last, ...piece, [field]: `${last[field]}${piece[field] ?? ''}` }
  } else blocks.push(piece)
  return blocks
}

function readCitation(annotation: unknown): Citation[] {
  const cited = isObject(annotation) && isObject(annotation.url_citation) ? annotation.url_citation : {}
  if (typeof cited.url !== 'string') return []
  const title = typeof cited.title === 'string' ? cited.title : cited.url
  return [providerCitation(cited.url, title, cited.content)]
}
