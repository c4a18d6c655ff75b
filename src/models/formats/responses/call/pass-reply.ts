import { asDoornoteError } from '../../../../core/error.ts'
import type { Usage } from '../../../../core/event.ts'
import { isObject, type JsonObject } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { PassthroughRequest, Upstream } from '../../called-format.ts'
import { isPlainJson } from '../../plain-json.ts'
import { isEventStream, parseEvent, readEvents, readJson, refuseReply } from '../../read-reply.ts'
import { brokenReply } from '../../upstream-errors.ts'
import { failedState } from '../failure.ts'
import { frame } from '../wire.ts'
import { failureIn, LAST_EVENTS, readUsage } from './read-outcome.ts'

const frameOf = (event: JsonObject) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`

export async function passReply(reply: HttpReply, passthrough: PassthroughRequest, upstream: Upstream): Promise<Usage> {
  const { body, modelName: model, channel, signal, onReply = async (response) => response } = passthrough
  if (isEventStream(reply) !== Boolean(body.stream)) {
    const what = body.stream ? 'is not a stream, though one was' : 'is a stream, though none was'
    return refuseReply(reply, `${what} asked for`)
  }
  if (!body.stream) {
    const whole = await readJson(reply, signal)
    if (!Array.isArray(whole.output)) throw whole.error ? failureIn(whole) : brokenReply('has no output')
    channel.json(JSON.stringify(await onReply({ ...whole, model })))
    return readUsage(whole)
  }

  let response: JsonObject = {}
  let last: JsonObject | undefined
  let failure: JsonObject | undefined
  let sequence = 0
  function onEvent(data: string, name: string | undefined) {
    if (last || data === '[DONE]') return
    // Nearly all events are deltas, and they go on unparsed.
    if (name?.endsWith('.delta') && isPlainJson(data)) channel.write(`event: ${name}\ndata: ${data}\n\n`)
    else {
      let event = parseEvent(data)
      if (event.type === 'error' || event.type === 'response.failed' || event.error)
        event = parseEvent(upstream.withoutSecrets(data))
      if (isObject(event.response)) response = Object.assign(event.response, { model })
      if (event.type === 'error' || event.error) failure = event
      if (failure && sequence === 0) throw failureIn(failure)
      if (LAST_EVENTS.has(String(event.type))) last = event
      else channel.write(frameOf(event))
    }
    if (!last) sequence++
  }

  try {
    await readEvents(reply, { onEvent, drained: () => channel.drained() }, signal)
    if (failure && last?.type !== 'response.failed') throw failureIn(failure)
    if (!last) throw brokenReply('ended before the answer was finished')
    channel.write(frameOf({ ...last, response: await onReply(response) }))
    return readUsage(response)
  } catch (error) {
    if (sequence > 0 && !signal.aborted) {
      const failed = { ...response, ...failedState(asDoornoteError(error)) }
      channel.write(frame('response.failed', sequence, `"response":${JSON.stringify(failed)}`))
    }
    throw error
  }
}
