import type { DoornoteError } from '../../../../core/error.ts'
import type { CiteEvent, StopReason, TurnEvent, TurnResult, Usage } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import { isHidden, type Part } from '../../../../core/message.ts'
import { randomId } from '../../../../runtime/ids.ts'
import { hiddenCallFilter } from '../../hidden-calls.ts'
import { type Annotation, LinkedText } from '../../linked-text.ts'
import { openAiErrorBody } from '../../openai-error.ts'
import type { ReplyChannel, ReplyWriter, ServeContext } from '../../served-format.ts'
import type { ChatRequest } from '../wire.ts'
import { traceStep } from './trace.ts'

const FINISH_REASONS: Record<StopReason, string> = {
  end: 'stop',
  stop_sequence: 'stop',
  pause: 'length',
  length: 'length',
  context_window: 'length',
  tool_calls: 'tool_calls',
  refusal: 'content_filter',
}

function writeUsage(usage: Usage) {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens } = usage
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
    prompt_tokens_details: { cached_tokens: cacheReadTokens, cache_write_tokens: cacheWriteTokens || undefined },
    completion_tokens_details: { reasoning_tokens: reasoningTokens },
  }
}

export const writeAnnotation = ({ start, end, citation: { url, title, quote, match, snippet } }: Annotation) => ({
  type: 'url_citation',
  url_citation: { start_index: start, end_index: end, url, title, content: quote, match, ...(snippet && { snippet }) },
})

/** Reasoning with a signature that the upstream verifies, as opposed to plain text. */
const isSigned = (part: Part) =>
  part.type === 'reasoning' && Object.keys(part.opaque?.data ?? {}).some((key) => key !== 'field')

export class ChatWriter implements ReplyWriter {
  readonly #request: ChatRequest
  readonly #context: ServeContext
  readonly #channel: ReplyChannel
  readonly #head: JsonObject
  /** The JSON prefix of every chunk. Serializing it once saves most of the cost of each token. */
  readonly #chunkStart: string
  readonly #answer = new LinkedText()
  readonly #steps: JsonObject[] = []
  readonly #masked = new Set<string>()
  readonly #filter = hiddenCallFilter(() => false)
  #begun = false
  #calls = 0
  #hasArguments = false

  constructor(request: ChatRequest, context: ServeContext, channel: ReplyChannel) {
    this.#request = request
    this.#context = context
    this.#channel = channel
    this.#head = {
      id: `chatcmpl-${randomId()}`,
      object: request.stream ? 'chat.completion.chunk' : 'chat.completion',
      created: Math.floor(Date.now() / 1000),
      model: request.model,
    }
    this.#chunkStart = request.stream ? `data: ${JSON.stringify(this.#head).slice(0, -1)},` : ''
  }

  emit(event: TurnEvent): void {
    const step = this.#context.trace ? traceStep(event) : undefined
    if (step && this.#request.stream) this.#chunk({ choices: [], doornote: { steps: [step] } })
    else if (step) this.#steps.push(step)

    if (event.type === 'server_result') for (const kind of event.report?.masked ?? []) this.#masked.add(kind)
    const shown = this.#filter(event)
    if (shown) this.#show(shown)
  }

  #show(event: TurnEvent) {
    switch (event.type) {
      case 'text':
        this.#answer.add(event.text)
        this.#content(event.text)
        break
      case 'cite':
        this.#cite(event)
        break
      case 'reasoning':
        this.#delta({ reasoning_content: event.text })
        break
      case 'call_start':
        this.#hasArguments = false
        this.#delta({
          tool_calls: [
            { index: this.#calls++, id: event.id, type: 'function', function: { name: event.name, arguments: '' } },
          ],
        })
        break
      case 'call_delta':
        this.#hasArguments ||= event.arguments !== ''
        this.#arguments(event.arguments)
        break
      case 'call_end':
        if (!this.#hasArguments) this.#arguments('{}')
    }
  }

  /** A trace has each citation at once, so that an answer that is stopped or breaks off keeps its quotes. */
  #cite(event: CiteEvent) {
    const { text, annotations } = this.#answer.cite(event)
    this.#content(text)
    if (this.#context.trace && this.#request.stream && annotations.length > 0)
      this.#chunk({ choices: [], doornote: { annotations: annotations.map(writeAnnotation) } })
  }

  keepAlive(): void {
    this.#channel.write(': keep-alive\n\n')
  }

  async finish({ parts, stopReason, usage }: TurnResult): Promise<void> {
    const calls = parts.filter((part) => part.type === 'tool_call')
    const sessionStore = () => this.#context.sessionStore(this.#request.store ?? true)
    // The format has no field for server calls or signatures, so the whole turn is stored under each call's id.
    if (parts.some(isHidden) && calls.length > 0)
      await Promise.all(calls.map(({ id }) => sessionStore().set(id, parts)))
    const closing = {
      ...this.#citationFields(),
      ...(calls.length === 0 &&
        parts.some(isSigned) && {
          reasoning_details: [{ type: 'reasoning.encrypted', data: sessionStore().seal(parts) }],
        }),
    }
    const finish_reason = FINISH_REASONS[stopReason]
    const own = {
      ...(this.#masked.size > 0 && { masked: [...this.#masked] }),
      ...(this.#steps.length > 0 && { steps: this.#steps }),
    }
    const doornote = Object.keys(own).length > 0 ? own : undefined

    if (this.#request.stream) {
      // The official SDK overwrites annotations with each chunk, so they all come in one.
      if (Object.keys(closing).length > 0) this.#delta(closing)
      this.#chunk({ choices: [{ index: 0, delta: {}, logprobs: null, finish_reason }], doornote })
      if (this.#request.stream_options?.include_usage) this.#chunk({ choices: [], usage: writeUsage(usage) })
      this.#channel.write('data: [DONE]\n\n')
      return
    }
    const reasoning = parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join('')
    const toolCalls = calls.map(({ id, name, arguments: input }) => ({
      id,
      type: 'function',
      function: { name, arguments: input || '{}' },
    }))
    const message = {
      role: 'assistant',
      content: this.#answer.text || (calls.length > 0 ? null : ''),
      refusal: null,
      annotations: [],
      reasoning_content: reasoning || undefined,
      tool_calls: calls.length > 0 ? toolCalls : undefined,
      ...closing,
    }
    const choices = [{ index: 0, message, logprobs: null, finish_reason }]
    this.#channel.json(JSON.stringify(Object.assign({}, this.#head, { choices, usage: writeUsage(usage), doornote })))
  }

  fail(error: DoornoteError): void {
    this.#channel.write(`data: ${JSON.stringify(openAiErrorBody(error))}\n\n`)
  }

  #citationFields(): JsonObject {
    const { annotations } = this.#answer
    // LiteLLM's clients read Nova's citations here, and fail where the key is missing.
    const nova = annotations.flatMap(({ citation }) =>
      citation.extras?.converse ? [{ citations: [citation.extras.converse] }] : [],
    )
    const fields: JsonObject = {}
    if (nova.length > 0) fields.provider_specific_fields = { citationsContent: nova }
    else if (this.#request.web_search_options && !this.#request.stream) fields.provider_specific_fields = null
    if (annotations.length > 0) fields.annotations = annotations.map(writeAnnotation)
    return fields
  }

  #content(text: string) {
    if (text && this.#request.stream) {
      this.#write(
        `"choices":[{"index":0,"delta":{"content":${JSON.stringify(text)}},"logprobs":null,"finish_reason":null}]}`,
      )
    }
  }

  #arguments(text: string) {
    this.#delta({ tool_calls: [{ index: this.#calls - 1, function: { arguments: text } }] })
  }

  #delta(delta: JsonObject) {
    if (this.#request.stream) this.#chunk({ choices: [{ index: 0, delta, logprobs: null, finish_reason: null }] })
  }

  #chunk(fields: JsonObject) {
    this.#write(JSON.stringify(fields).slice(1))
  }

  #write(fields: string) {
    if (!this.#begun) {
      this.#begun = true
      this.#delta({ role: 'assistant', content: '' })
    }
    this.#channel.write(`${this.#chunkStart}${fields}\n\n`)
  }
}
