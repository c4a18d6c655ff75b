import type { EventSink, RoundEnd, StopReason, TurnEvent } from '../../../../core/event.ts'
import { isObject, type JsonObject, objectIn, objectsIn, stringIn } from '../../../../core/json.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import { randomId } from '../../../../runtime/ids.ts'
import { brokenReply, streamError, unfinishedReply } from '../../upstream-errors.ts'
import { readUsage } from '../usage.ts'
import { FORMAT } from '../wire.ts'
import { GroundedAnswer } from './grounded-answer.ts'
import { functionName } from './write-contents.ts'

const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|LANGUAGE/

/** Turns a reply, whole or chunk by chunk, into events. */
export class ReplyReader {
  readonly #request: ModelRequest
  readonly #sink: EventSink
  readonly #issuer: string
  readonly #grounded: GroundedAnswer | undefined
  /** What follows a grounded answer's text, which is emitted at the end. */
  readonly #later: TurnEvent[] = []
  #isThinking = false
  #hasCall = false
  #isBlocked = false
  #finish: JsonObject | undefined
  #counts: JsonObject = {}

  constructor(request: ModelRequest, sink: EventSink, issuer: string) {
    this.#request = request
    this.#sink = sink
    this.#issuer = issuer
    this.#grounded = request.hosted && new GroundedAnswer(issuer)
  }

  read(reply: JsonObject, isWhole: boolean): void {
    if (reply.error) throw streamError(reply)
    const [candidate = {}] = objectsIn(reply.candidates)
    for (const [index, part] of objectsIn(objectIn(candidate.content).parts).entries())
      this.#readPart(part, isWhole ? index : undefined)
    this.#grounded?.addMetadata(candidate)
    if (candidate.finishReason) this.#finish = candidate
    if (objectIn(reply.promptFeedback).blockReason) this.#isBlocked = true
    if (isObject(reply.usageMetadata)) this.#counts = reply.usageMetadata
  }

  end(): RoundEnd {
    const stopReason = this.#stopReason()
    this.#endThought()
    for (const event of this.#grounded?.events() ?? []) this.#sink.emit(event)
    for (const event of this.#later) this.#sink.emit(event)
    return { stopReason, usage: { ...readUsage(this.#counts), ...this.#grounded?.counts } }
  }

  #stopReason(): StopReason {
    if (this.#isBlocked) return 'refusal'
    if (!this.#finish) throw unfinishedReply()
    const reason = String(this.#finish.finishReason)
    if (reason === 'STOP') return this.#hasCall ? 'tool_calls' : 'end'
    if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return 'length'
    if (REFUSALS.test(reason)) return 'refusal'
    throw brokenReply(`broke off (finishReason: ${reason.slice(0, 100)})`)
  }

  #readPart(part: JsonObject, index: number | undefined) {
    const { text, thought, thoughtSignature, functionCall } = part
    const opaque = stringIn(thoughtSignature) ? { issuer: this.#issuer, data: { thoughtSignature } } : undefined
    if (thought) {
      this.#isThinking = !opaque
      this.#sink.emit({ type: 'reasoning', text: stringIn(text) ?? '' })
      if (opaque) this.#sink.emit({ type: 'reasoning_end', opaque })
      return
    }
    this.#endThought()
    if (isObject(functionCall)) this.#readCall(functionCall, stringIn(thoughtSignature))
    else if (this.#grounded && (part.toolCall || part.toolResponse)) this.#grounded.addRecord(part)
    else if (typeof text === 'string' || Object.keys(part).every((key) => key === 'thoughtSignature')) {
      if (this.#grounded) this.#grounded.addText(stringIn(text) ?? '', index)
      else if (text) this.#sink.emit({ type: 'text', text: String(text) })
      if (opaque) this.#emit({ type: 'text_signature', opaque })
    } else {
      const name = `A part with ${Object.keys(part)[0]?.slice(0, 100)}`
      this.#emit({ type: 'foreign', part: { type: 'foreign', format: FORMAT, name, value: part } })
    }
  }

  #readCall({ id: given, name: called, args }: JsonObject, thoughtSignature: string | undefined) {
    const id = stringIn(given)
    const name = this.#request.tools.find((tool) => functionName(tool.name) === called)?.name ?? stringIn(called)
    if (!name) throw brokenReply('has a function call with no name')
    this.#hasCall = true
    this.#emit({ type: 'call_start', id: id ?? `call_${randomId()}`, name })
    this.#emit({ type: 'call_delta', arguments: JSON.stringify(objectIn(args)) })
    const opaque = id || thoughtSignature ? { issuer: this.#issuer, data: { id, thoughtSignature } } : undefined
    this.#emit({ type: 'call_end', opaque })
  }

  #endThought() {
    if (this.#isThinking) this.#sink.emit({ type: 'reasoning_end' })
    this.#isThinking = false
  }

  #emit(event: TurnEvent) {
    if (this.#grounded) this.#later.push(event)
    else this.#sink.emit(event)
  }
}
