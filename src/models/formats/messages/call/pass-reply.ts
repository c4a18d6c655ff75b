import type { Usage } from '../../../../core/event.ts'
import { type JsonObject, objectIn } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { PassthroughRequest } from '../../called-format.ts'
import { isPlainJson } from '../../plain-json.ts'
import { checkStreaming, isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, unfinishedReply } from '../../upstream-errors.ts'
import { readError, readUsage, updateUsage } from '../outcome.ts'
import { frame } from '../wire.ts'

export async function passReply(
  reply: HttpReply,
  { body, modelName, channel, signal }: PassthroughRequest,
): Promise<Usage> {
  if (!isEventStream(reply)) {
    const message = await readJson(reply, signal)
    if (message.error) throw readError(message)
    if (!Array.isArray(message.content)) throw brokenReply('has no content')
    if (body.stream) throw brokenReply('is not a stream, though one was asked for')
    channel.json(JSON.stringify({ ...message, model: modelName }))
    return readUsage(objectIn(message.usage))
  }
  await checkStreaming(reply, Boolean(body.stream))

  const usage: JsonObject = {}
  let finished = false
  function onEvent(data: string, name: string | undefined) {
    // Most events are content_block events, which are forwarded without parsing.
    if (name?.startsWith('content_block') && isPlainJson(data))
      return channel.write(`event: ${name}\ndata: ${data}\n\n`)
    const event = parseEvent(data)
    if (event.error) throw readError(event)
    if (event.type === 'message_start') event.message = { ...objectIn(event.message), model: modelName }
    updateUsage(usage, event.usage ?? objectIn(event.message).usage)
    finished ||= event.type === 'message_stop'
    channel.write(frame({ ...event, type: String(event.type) }))
  }
  await readEvents(reply, onEvent, channel, signal)
  if (!finished) throw unfinishedReply()
  return readUsage(usage)
}
