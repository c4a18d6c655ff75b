import { type Usage, usageOf } from '../../../../core/event.ts'
import { isObject } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { PassthroughRequest } from '../../called-format.ts'
import { withModelName } from '../../model-name.ts'
import { isPlainJson } from '../../plain-json.ts'
import { checkStreaming, isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, streamError, unfinishedReply } from '../../upstream-errors.ts'
import type { CallDelta, ChatReply } from '../wire.ts'
import { argumentsOf, CallAssembly } from './call-assembly.ts'
import { errorInReply, estimateInput, readUsage } from './read-outcome.ts'

/** A chunk without any of these holds only text, and is forwarded without parsing. */
const NEEDS_READING = /"(?:tool_calls"\s*:\s*\[|finish_reason"\s*:\s*"|usage"\s*:\s*\{|error")/

/** Fixes only what breaks the official SDKs: calls with no index, id or type, no role, and wrong finish reasons. */
class ReplyNormalizer {
  usage: Usage | undefined
  finished = false
  readonly #choices = new Map<number, CallAssembly>()

  normalize(reply: ChatReply, model: string): ChatReply {
    const error = errorInReply(reply)
    if (error) throw error
    this.usage = readUsage(reply) ?? this.usage
    for (const choice of Array.isArray(reply.choices) ? reply.choices.filter(Boolean) : []) {
      const delta = choice.delta ?? choice.message
      const known = this.#choices.get(choice.index ?? 0)
      const assembly = known ?? new CallAssembly()
      this.#choices.set(choice.index ?? 0, assembly)
      if (isObject(delta)) {
        if (!known) delta.role ??= 'assistant'
        if (Array.isArray(delta.tool_calls)) {
          delta.tool_calls = delta.tool_calls
            .filter(isObject)
            .map((piece) => normalizeCall(piece, assembly, !choice.delta))
        }
      }
      if (choice.finish_reason) this.finished = true
      if (choice.finish_reason === 'stop' || choice.finish_reason === 'tool_calls') {
        choice.finish_reason = assembly.calls.length > 0 ? 'tool_calls' : 'stop'
      }
    }
    reply.model = model
    return reply
  }
}

function normalizeCall(piece: CallDelta, assembly: CallAssembly, whole: boolean): CallDelta {
  if (piece.type && piece.type !== 'function') return piece
  const known = assembly.calls.length
  const { number, id } = assembly.add(piece, whole)
  const called = { ...piece.function, arguments: argumentsOf(piece) || (whole ? '{}' : '') }
  const head = number === known ? { id, type: 'function' } : { id: undefined }
  return { ...piece, ...head, ...(!whole && { index: number }), function: called }
}

const frame = (chunk: unknown) => `data: ${JSON.stringify(chunk)}\n\n`

export async function passReply(
  reply: HttpReply,
  { body, modelName, channel, signal }: PassthroughRequest,
): Promise<Usage> {
  const normalizer = new ReplyNormalizer()
  if (!isEventStream(reply)) {
    const whole: ChatReply = await readJson(reply, signal)
    if (!Array.isArray(whole.choices)) throw errorInReply(whole) ?? brokenReply('has no choices')
    if (!body.stream) channel.json(JSON.stringify(normalizer.normalize(whole, modelName)))
    else {
      const choices = whole.choices?.map(({ message, ...choice }) => ({ ...choice, delta: message }))
      channel.write(
        `${frame(normalizer.normalize({ ...whole, object: 'chat.completion.chunk', choices }, modelName))}data: [DONE]\n\n`,
      )
    }
    return normalizer.usage ?? usageOf()
  }

  let first: ChatReply | undefined
  let done = false
  let chunks = 0
  const onEvent = (data: string, name: string | undefined) => {
    if (name === 'error') throw streamError(parseEvent(data))
    if (data === '[DONE]') {
      done = true
      return
    }
    chunks++
    if (first?.choices?.length && !NEEDS_READING.test(data) && isPlainJson(data)) {
      channel.write(`data: ${withModelName(data, modelName)}\n\n`)
    } else {
      const chunk = normalizer.normalize(parseEvent(data), modelName)
      if (!first?.choices?.length) first = chunk
      channel.write(frame(chunk))
    }
  }
  await checkStreaming(reply, Boolean(body.stream))
  await readEvents(reply, onEvent, channel, signal)
  if (!first || !(done || normalizer.finished)) throw unfinishedReply()
  if (!normalizer.finished) {
    channel.write(
      frame(normalizer.normalize({ ...first, choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }, modelName)),
    )
  }
  channel.write('data: [DONE]\n\n')
  // Most servers report a stream's usage only on request. They send one chunk per token, so chunks are counted.
  return normalizer.usage ?? usageOf({ inputTokens: estimateInput(body), outputTokens: chunks })
}
