import { append } from '../../../../core/append.ts'
import { DoornoteError } from '../../../../core/error.ts'
import { type JsonObject, parseObject } from '../../../../core/json.ts'
import type { ReplyChannel } from '../../served-format.ts'
import { type Block, blocksIn, frame } from '../wire.ts'

const DELTAS = {
  text: '"type":"text_delta","text"',
  thinking: '"type":"thinking_delta","thinking"',
  input: '"type":"input_json_delta","partial_json"',
}

/** A call's input is buffered until it is complete and can be validated. A longer input is streamed, and checked at its end. */
export const MAX_HELD_INPUT = 2000

/** Input must be an object in this format. Invalid JSON must not become `{}`, which looks like a valid call. */
function inputOf(written: string): JsonObject {
  return parseObject(written) ?? (/^\s*(null\s*)?$/.test(written) ? {} : { invalid_json: written })
}

/** A message's blocks, one open at a time: written as events, or collected for one body. */
export class BlockStream {
  readonly #channel: ReplyChannel
  readonly #head: JsonObject
  readonly #streams: boolean
  readonly #blocks: Block[] = []
  #open: Block | undefined
  #field: keyof typeof DELTAS | undefined
  #buffer = ''
  #isBuffering = false
  /** The JSON prefix of a delta event. Serializing it once per block saves most of the cost of each token. */
  #deltaStart = ''
  #begun = false
  /**
   * A call whose streamed input turned out not to be JSON. Clients run a call when its block stops, so it stays open,
   * and nothing more is sent until the turn's end shows whether the output limit cut it.
   */
  #malformed: Block | undefined

  constructor(channel: ReplyChannel, head: JsonObject, streams: boolean) {
    this.#channel = channel
    this.#head = head
    this.#streams = streams
  }

  get openType(): string | undefined {
    return this.#open?.type
  }

  /** `field` is the one that `append` fills. */
  start(block: Block, field?: keyof typeof DELTAS): void {
    this.stop()
    const index = this.#blocks.push(block) - 1
    this.#open = block
    this.#field = field
    this.#buffer = ''
    this.#isBuffering = !this.#streams || field === 'input'
    if (!this.#streams) return
    this.send({ type: 'content_block_start', index, content_block: block })
    if (field)
      this.#deltaStart = `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":{${DELTAS[field]}:`
    if (field === 'input') this.#write('')
  }

  append(text: string): void {
    if (!this.#isBuffering) {
      if (this.#field === 'input') this.#buffer = append(this.#buffer, text)
      this.#write(text)
      return
    }
    const wasShort = this.#buffer.length <= MAX_HELD_INPUT
    this.#buffer = append(this.#buffer, text)
    if (this.#streams && wasShort && this.#buffer.length > MAX_HELD_INPUT && /^\s*\{/.test(this.#buffer)) {
      this.#isBuffering = false
      this.#write(this.#buffer)
    }
  }

  cite(citation: Block): void {
    if (this.#streams) this.#delta({ type: 'citations_delta', citation })
    else if (this.#open) this.#open.citations = [...blocksIn(this.#open.citations), citation]
  }

  sign(signature: string): void {
    if (this.#streams) this.#delta({ type: 'signature_delta', signature })
    else if (this.#open) this.#open.signature = signature
  }

  stop(): void {
    if (!this.#open) return
    if (this.#streams) {
      if (this.#isBuffering) this.#write(JSON.stringify(inputOf(this.#buffer)))
      else if (this.#field === 'input' && !parseObject(this.#buffer)) this.#malformed ??= this.#open
      this.send({ type: 'content_block_stop', index: this.#blocks.length - 1 })
    } else if (this.#field === 'input') this.#open.input = inputOf(this.#buffer)
    else if (this.#field) this.#open[this.#field] = this.#buffer
    this.#open = undefined
  }

  /** Adds a complete block. A call's input is still sent as a delta, because clients read it there. */
  add(block: Block): void {
    if (block.type.endsWith('tool_use')) {
      this.start({ ...block, input: {} }, 'input')
      this.append(JSON.stringify(block.input ?? {}))
    } else this.start(block)
    this.stop()
  }

  send(event: Block): void {
    if (this.#malformed && event.type !== 'ping') return
    if (!this.#begun) this.#channel.write(frame({ type: 'message_start', message: this.#head }))
    this.#begun = true
    this.#channel.write(frame(event))
  }

  end(delta: JsonObject, usage: JsonObject, fixedUsage: JsonObject): void {
    this.stop()
    if (this.#malformed) this.#endMalformed(this.#malformed, delta.stop_reason)
    if (this.#streams) {
      this.send({ type: 'message_delta', delta, usage })
      this.send({ type: 'message_stop' })
      return
    }
    const message = { ...this.#head, content: this.#blocks, ...delta, usage: { ...usage, ...fixedUsage } }
    this.#channel.json(JSON.stringify(message))
  }

  /** As at Anthropic, input may be incomplete only in the last block of a message that says it was cut. */
  #endMalformed(call: Block, stopReason: unknown) {
    if (stopReason !== 'max_tokens' || call !== this.#blocks.at(-1)) {
      const message = `The model's call to ${JSON.stringify(call.name)} has input that is not valid JSON. Try again.`
      throw new DoornoteError('upstream_broken', message)
    }
    this.#malformed = undefined
    this.send({ type: 'content_block_stop', index: this.#blocks.length - 1 })
  }

  #write(text: string) {
    if (this.#malformed) return
    this.#channel.write(`${this.#deltaStart}${JSON.stringify(text)}}}\n\n`)
  }

  #delta(delta: Block) {
    this.send({ type: 'content_block_delta', index: this.#blocks.length - 1, delta })
  }
}
