import { type Usage, usageOf } from '../../../../core/event.ts'
import { isObject } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { PassthroughRequest } from '../../called-format.ts'
import { withModelName } from '../../model-name.ts'
import { isPlainJson } from '../../plain-json.ts'
import { isEventStream, parseEvent, readEvents, readJson, refuseReply } from '../../read-reply.ts'
import { brokenReply, streamError } from '../../upstream-errors.ts'
import type { CallDelta, ChatReply } from '../wire.ts'
import { argumentsOf, CallAssembly } from './call-assembly.ts'
import { estimateInput, readUsage } from './read-usage.ts'
import { faultIn } from './reply-fault.ts'

/** A chunk without any of these is only text, and goes on unparsed. */
const NEEDS_READING = /"(?:tool_calls"\s*:\s*\[|finish_reason"\s*:\s*"|usage"\s*:\s*\{|error")/

/** Mends only what breaks the official SDKs: calls with no index, id or type, no role, and wrong finish reasons. */
class Mender {
  usage: Usage | undefined
  finished = false
  readonly #choices = new Map<number, CallAssembly>()

  mend(reply: ChatReply, model: string): ChatReply {
    const fault = faultIn(reply)
    if (fault) throw fault
    this.usage = readUsage(reply) ?? this.usage
    for (const choice of Array.isArray(reply.choices) ? reply.choices.filter(Boolean) : []) {
      const delta = choice.delta ?? choice.message
      const known = this.#choices.get(choice.index ?? 0)
      const assembly = known ?? new CallAssembly()
      this.#choices.set(choice.index ?? 0, assembly)
      if (isObject(delta)) {
        if (!known) delta.role ??= 'assistant'
        if (Array.isArray(delta.tool_calls)) {
          delta.tool_calls = delta.tool_calls.filter(isObject).map((piece) => mendCall(piece, assembly, !choice.delta))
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

function mendCall(piece: CallDelta, assembly: CallAssembly, whole: boolean): CallDelta {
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
  const mender = new Mender()
  if (!isEventStream(reply)) {
    const whole: ChatReply = await readJson(reply, signal)
    if (!Array.isArray(whole.choices)) throw faultIn(whole) ?? brokenReply('has no choices')
    if (!body.stream) channel.json(JSON.stringify(mender.mend(whole, modelName)))
    else {
      const choices = whole.choices?.map(({ message, ...choice }) => ({ ...choice, delta: message }))
      channel.write(
        `${frame(mender.mend({ ...whole, object: 'chat.completion.chunk', choices }, modelName))}data: [DONE]\n\n`,
      )
    }
    return mender.usage ?? usageOf()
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
      const chunk = mender.mend(parseEvent(data), modelName)
      if (!first?.choices?.length) first = chunk
      channel.write(frame(chunk))
    }
  }
  if (!body.stream) return refuseReply(reply, 'is a stream, though none was asked for')
  await readEvents(reply, { onEvent, drained: () => channel.drained() }, signal)
  if (!first || !(done || mender.finished)) throw brokenReply('ended before the answer was finished')
  if (!mender.finished) {
    channel.write(
      frame(mender.mend({ ...first, choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }, modelName)),
    )
  }
  channel.write('data: [DONE]\n\n')
  // Most servers count a stream's tokens only if the client asks, and those send a chunk for each token.
  return mender.usage ?? usageOf({ inputTokens: estimateInput(body), outputTokens: chunks })
}
