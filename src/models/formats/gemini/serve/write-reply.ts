import { append } from '../../../../core/append.ts'
import type { DoornoteError } from '../../../../core/error.ts'
import type { StopReason, TurnEvent, TurnResult } from '../../../../core/event.ts'
import { type JsonObject, parseObject } from '../../../../core/json.ts'
import { isHidden } from '../../../../core/message.ts'
import { randomId } from '../../../../runtime/ids.ts'
import { hiddenCallFilter } from '../../hidden-calls.ts'
import { LinkedText } from '../../linked-text.ts'
import type { ReplyChannel, ReplyWriter, ServeContext } from '../../served-format.ts'
import { wireName } from '../../wire-names.ts'
import { writeUsage } from '../usage.ts'
import { FORMAT, type GenerateRequest, type WirePart } from '../wire.ts'
import type { ChunkStream } from './chunk-stream.ts'
import { citeText, Grounding } from './grounding.ts'
import { declarationsIn } from './read-tools.ts'
import { signatureOf } from './turn-id.ts'

const FINISH_REASONS: Record<StopReason, string> = {
  end: 'STOP',
  stop_sequence: 'STOP',
  tool_calls: 'STOP',
  pause: 'MAX_TOKENS',
  length: 'MAX_TOKENS',
  context_window: 'MAX_TOKENS',
  refusal: 'SAFETY',
}

interface WriterOptions {
  wire: GenerateRequest
  model: string
  context: ServeContext
  /** Absent if the reply is one body. */
  stream: ChunkStream | undefined
  /** A client that declared no tool does not look for grounding, so its sources are also links in the text. */
  linksSources: boolean
}

export class GeminiWriter implements ReplyWriter {
  readonly #options: WriterOptions
  readonly #channel: ReplyChannel
  readonly #head: JsonObject
  readonly #grounding = new Grounding()
  readonly #filter = hiddenCallFilter(() => false)
  readonly #linked: LinkedText | undefined
  /** Of a reply that is one body. Its text is one part, since a segment's offsets are within a part. */
  readonly #whole = { thoughts: '', text: '', others: [] as WirePart[] }

  constructor(options: WriterOptions, channel: ReplyChannel) {
    this.#options = options
    this.#channel = channel
    this.#head = { modelVersion: options.model, responseId: randomId() }
    this.#linked = options.linksSources ? new LinkedText() : undefined
  }

  emit(given: TurnEvent): void {
    const { wire, stream } = this.#options
    if (given.type === 'server_result') this.#grounding.addResult(given.call, given.result, given.report?.masked)
    const event = this.#filter(given)
    if (event?.type === 'text') {
      this.#linked?.add(event.text)
      this.#text(event.text)
    } else if (event?.type === 'cite') {
      this.#text(this.#linked ? this.#linked.cite(event).text : citeText(event))
      this.#grounding.endClaim(event)
    } else if (event?.type === 'reasoning' && event.text && wire.generationConfig?.thinkingConfig?.includeThoughts) {
      if (stream) stream.send(this.#chunk([{ text: event.text, thought: true }]))
      else this.#whole.thoughts = append(this.#whole.thoughts, event.text)
    } else if (event?.type === 'foreign' && event.part.format === FORMAT) {
      if (stream) stream.send(this.#chunk([event.part.value]))
      else this.#whole.others.push(event.part.value)
    }
  }

  keepAlive(): void {
    this.#options.stream?.keepAlive()
  }

  /** Calls are not streamed in this format. They come in the last chunk, once their turn is stored. */
  async finish({ parts, stopReason, usage }: TurnResult): Promise<void> {
    const { wire, context, stream } = this.#options
    const names = new Map(declarationsIn(wire).map(({ name }) => [wireName(name), name]))
    const made = parts.filter((part) => part.type === 'tool_call')
    const calls = made.flatMap(({ id, name, arguments: text }): WirePart[] => {
      const args = parseObject(text || '{}')
      return args
        ? [{ functionCall: { id, name: names.get(name) ?? name, args }, thoughtSignature: signatureOf(id) }]
        : []
    })
    const isMalformed = calls.length < made.length
    if (parts.some(isHidden) && !isMalformed)
      await Promise.all(made.map(({ id }) => context.sessionStore(wire.store ?? true).set(id, parts)))

    const { thoughts, text, others } = this.#whole
    const said = [...(thoughts ? [{ text: thoughts, thought: true }] : []), ...(text ? [{ text }] : []), ...others]
    const shown = [...said, ...(isMalformed ? [] : calls)]
    const finishReason = isMalformed && stopReason !== 'length' ? 'MALFORMED_FUNCTION_CALL' : FINISH_REASONS[stopReason]
    const json = this.#chunk(
      // The SDKs' chats forget a turn in which any chunk has no parts.
      shown.length > 0 ? shown : [{ text: '' }],
      { finishReason, ...this.#grounding.fieldsFor(thoughts ? 1 : 0) },
      { usageMetadata: writeUsage(usage), doornote: this.#grounding.own },
    )
    if (!stream) return this.#channel.json(json)
    stream.send(json)
    stream.end()
  }

  fail(error: DoornoteError): void {
    this.#options.stream?.fail(error)
  }

  #text(text: string) {
    if (!text) return
    this.#grounding.addText(text)
    if (this.#options.stream) this.#options.stream.send(this.#chunk([{ text }]))
    else this.#whole.text = append(this.#whole.text, text)
  }

  #chunk(parts: WirePart[], candidate?: JsonObject, fields?: JsonObject): string {
    const candidates = [{ content: { role: 'model', parts }, ...candidate, index: 0 }]
    return JSON.stringify({ candidates, ...fields, ...this.#head })
  }
}
