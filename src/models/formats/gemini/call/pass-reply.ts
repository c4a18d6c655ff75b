import type { Usage } from '../../../../core/event.ts'
import { isObject, type JsonObject, objectIn, objectsIn } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { PassthroughRequest } from '../../called-format.ts'
import { checkStreaming, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, streamError, unfinishedReply } from '../../upstream-errors.ts'
import { readUsage } from '../usage.ts'

export async function passReply(
  reply: HttpReply,
  { modelName, channel, chunks, signal }: PassthroughRequest,
): Promise<Usage> {
  let counts: JsonObject = {}
  let finished = false
  function renamed(chunk: JsonObject): string {
    if (chunk.error) throw streamError(chunk)
    if (isObject(chunk.usageMetadata)) counts = chunk.usageMetadata
    finished ||= Boolean(objectIn(chunk.promptFeedback).blockReason)
    finished ||= objectsIn(chunk.candidates).some(({ finishReason }) => finishReason)
    return JSON.stringify({ ...chunk, modelVersion: modelName })
  }

  await checkStreaming(reply, chunks !== undefined)
  if (chunks) {
    await readEvents(reply, (data) => chunks.send(renamed(parseEvent(data))), channel, signal)
    if (!finished) throw unfinishedReply()
    chunks.end()
  } else {
    const json = renamed(await readJson(reply, signal))
    if (!finished) throw brokenReply('has no finished candidate')
    channel.json(json)
  }
  return readUsage(counts)
}
