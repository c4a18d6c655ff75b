import type { EventSink, RoundEnd } from '../../../../core/event.ts'
import { type JsonObject, objectIn, parseObject, stringIn } from '../../../../core/json.ts'
import type { ServerCallPart } from '../../../../core/message.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import { brokenReply, unfinishedReply } from '../../upstream-errors.ts'
import { readError, readStopReason, readUsage, updateUsage } from '../outcome.ts'
import {
  callIdOf,
  foreignBlock,
  readCitation,
  readServerCall,
  readServerResult,
  serverToolOf,
} from '../server-blocks.ts'
import { type Block, blocksIn, FORMAT } from '../wire.ts'

export class ReplyReader {
  readonly #request: ModelRequest
  readonly #sink: EventSink
  readonly #issuer: string
  readonly #usage: JsonObject = {}
  readonly #calls = new Map<string, ServerCallPart>()
  #stop: JsonObject = {}
  #finished = false
  #open: Block | undefined
  /** The open block's input, so far. */
  #input = ''
  #citations: Block[] = []
  #followsUncitedText = false

  constructor(request: ModelRequest, sink: EventSink, issuer: string) {
    this.#request = request
    this.#sink = sink
    this.#issuer = issuer
  }

  read(event: JsonObject): void {
    switch (event.type) {
      case 'content_block_delta':
        this.#readDelta(objectIn(event.delta))
        break
      case 'content_block_start':
        for (const block of blocksIn([event.content_block])) this.#start(block)
        break
      case 'content_block_stop':
        this.#close()
        break
      case 'message_start':
        this.#readMessage(objectIn(event.message))
        break
      case 'message':
        this.#readMessage(event)
        this.#finished = true
        break
      case 'message_delta':
        this.#stop = objectIn(event.delta)
        updateUsage(this.#usage, event.usage)
        break
      case 'message_stop':
        this.#finished = true
        break
      default:
        if (event.error) throw readError(event)
    }
  }

  end(): RoundEnd {
    if (!this.#finished && !this.#stop.stop_reason) throw unfinishedReply()
    this.#close()
    return {
      stopReason: readStopReason(this.#stop.stop_reason),
      stopSequence: stringIn(this.#stop.stop_sequence),
      usage: readUsage(this.#usage),
      extras: { [FORMAT]: { stop_details: this.#stop.stop_details } },
    }
  }

  #readMessage(message: JsonObject) {
    updateUsage(this.#usage, message.usage)
    for (const block of blocksIn(message.content)) this.#start(block)
    this.#close()
    this.#stop = message
  }

  #start(block: Block) {
    this.#close()
    this.#open = block
    this.#input = ''
    this.#citations = blocksIn(block.citations)
    if (block.type === 'text') {
      // A citation covers its own block, and not the text before it.
      if (this.#followsUncitedText) this.#cite([])
      this.#readDelta(block)
    } else if (block.type === 'thinking') this.#readDelta(block)
    else if (block.type === 'tool_use') {
      const [id, name] = [stringIn(block.id), stringIn(block.name)]
      if (!id || !name) throw brokenReply('has a call with no id or no name')
      this.#sink.emit({ type: 'call_start', id, name })
    }
  }

  #readDelta({ text, thinking, partial_json: json, signature, citation }: JsonObject) {
    if (text && typeof text === 'string') this.#sink.emit({ type: 'text', text })
    else if (thinking && typeof thinking === 'string') this.#sink.emit({ type: 'reasoning', text: thinking })
    else if (json && typeof json === 'string') {
      this.#input += json
      if (this.#open?.type === 'tool_use') this.#sink.emit({ type: 'call_delta', arguments: json })
    } else if (stringIn(signature) && this.#open) this.#open.signature = signature
    else if (citation) this.#citations.push(...blocksIn([citation]))
  }

  #close() {
    const block = this.#open
    if (!block) return
    this.#open = undefined
    this.#followsUncitedText = block.type === 'text' && this.#citations.length === 0
    const issuer = this.#issuer
    switch (block.type) {
      case 'text':
        if (this.#citations.length > 0) this.#cite(this.#citations)
        break
      case 'thinking': {
        const { signature } = block
        this.#sink.emit({ type: 'reasoning_end', opaque: signature ? { issuer, data: { signature } } : undefined })
        break
      }
      case 'redacted_thinking':
        this.#sink.emit({ type: 'reasoning_end', opaque: { issuer, data: { redacted: block.data } } })
        break
      case 'tool_use':
        if (!this.#input) this.#sink.emit({ type: 'call_delta', arguments: JSON.stringify(block.input ?? {}) })
        this.#sink.emit({ type: 'call_end' })
        break
      default:
        this.#readServerBlock(this.#input ? { ...block, input: parseObject(this.#input) ?? {} } : block)
    }
  }

  #cite(blocks: readonly Block[]) {
    const citations = blocks.map((block) => readCitation(block, this.#issuer))
    this.#sink.emit({ type: 'cite', citations, marker: '', markerKind: 'none' })
  }

  #readServerBlock(block: Block) {
    const tool = this.#request.hosted && serverToolOf(block)
    if (tool && block.type === 'server_tool_use') {
      const call = readServerCall(block, tool, this.#issuer)
      this.#calls.set(call.id, call)
      this.#sink.emit({ type: 'server_call', call })
      return
    }
    const call = tool && this.#callOf(callIdOf(block.tool_use_id))
    if (call) this.#sink.emit({ type: 'server_result', call, result: readServerResult(block, call, this.#issuer) })
    else this.#sink.emit({ type: 'foreign', part: foreignBlock(block) })
  }

  /** After a pause, a reply begins with the result of a call from the previous reply. */
  #callOf(id: string): ServerCallPart | undefined {
    const earlier = () => this.#request.messages.flatMap(({ parts }) => parts.filter((it) => it.type === 'server_call'))
    return this.#calls.get(id) ?? earlier().find((call) => call.id === id)
  }
}
