import { asDoornoteError } from '../../../../core/error.ts'
import type { Usage } from '../../../../core/event.ts'
import { isObject, type JsonObject } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { PassthroughRequest, Upstream } from '../../called-format.ts'
import { isPlainJson } from '../../plain-json.ts'
import { checkStreaming, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, unfinishedReply } from '../../upstream-errors.ts'
import { failedState } from '../failure.ts'
import { frame } from '../wire.ts'
import { failureIn, LAST_EVENTS, readUsage } from './read-outcome.ts'

const frameOf = (event: JsonObject) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`
const isError = (event: JsonObject) => event.type === 'error' || Boolean(event.error)

/** An upstream's error may quote the API key that we sent. */
function parseRedacted(data: string, upstream: Upstream): JsonObject {
  const event = parseEvent(data)
  return isError(event) || event.type === 'response.failed' ? parseEvent(upstream.withoutSecrets(data)) : event
}

export async function passReply(reply: HttpReply, passthrough: PassthroughRequest, upstream: Upstream): Promise<Usage> {
  const { body, modelName: model, channel, signal, onReply = async (response) => response } = passthrough
  await checkStreaming(reply, Boolean(body.stream))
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
    // Nearly all events are deltas, which are forwarded without parsing.
    if (name?.endsWith('.delta') && isPlainJson(data)) channel.write(`event: ${name}\ndata: ${data}\n\n`)
    else readEvent(parseRedacted(data, upstream))
    if (!last) sequence++
  }
  function readEvent(event: JsonObject) {
    if (isObject(event.response)) response = Object.assign(event.response, { model })
    if (isError(event)) failure = event
    if (failure && sequence === 0) throw failureIn(failure)
    if (LAST_EVENTS.has(String(event.type))) last = event
    else channel.write(frameOf(event))
  }

  try {
    await readEvents(reply, onEvent, channel, signal)
    if (failure && last?.type !== 'response.failed') throw failureIn(failure)
    if (!last) throw unfinishedReply()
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
