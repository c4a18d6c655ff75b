import { StringDecoder } from 'node:string_decoder'
import { createParser } from 'eventsource-parser'
import type { EventSink } from '../../core/event.ts'
import { type JsonObject, parseObject } from '../../core/json.ts'
import type { HttpReply } from '../../runtime/http-client.ts'
import { brokenReply, connectionError, streamError } from './upstream-errors.ts'

export const MAX_EVENT_LENGTH = 32 * 1024 * 1024
/** A turn keeps the model's output in memory, so a stream needs a size limit. */
export const MAX_STREAM_BYTES = 256 * 1024 * 1024

export function isEventStream(reply: HttpReply): boolean {
  return reply.header('content-type')?.includes('event-stream') ?? false
}

export function parseEvent(data: string): JsonObject {
  const event = parseObject(data)
  if (!event) throw brokenReply(`is not JSON: ${JSON.stringify(data.slice(0, 100))}`)
  return event
}

export async function readJson(reply: HttpReply, signal: AbortSignal): Promise<JsonObject> {
  try {
    return parseEvent(await reply.text())
  } catch (error) {
    throw connectionError(error, signal)
  }
}

/** Throws if the reply is streamed and should not be, or the reverse. It is then closed without waiting for its end. */
export async function checkStreaming(reply: HttpReply, expected: boolean): Promise<void> {
  if (isEventStream(reply) === expected) return
  const error = brokenReply(`${expected ? 'is not a stream, though one' : 'is a stream, though none'} was asked for`)
  await reply.each(() => Promise.reject(error)).catch(() => {})
  throw error
}

export function readStream(reply: HttpReply, onPiece: Parameters<HttpReply['each']>[0]): Promise<void> {
  let size = 0
  return reply.each((bytes) => {
    size += bytes.length
    if (size > MAX_STREAM_BYTES) throw brokenReply(`is longer than ${MAX_STREAM_BYTES} bytes`)
    return onPiece(bytes)
  })
}

/**
 * Reads server-sent events to the end of the reply, with backpressure from `consumer`. The caller checks that the
 * stream ended properly.
 */
export async function readEvents(
  reply: HttpReply,
  onEvent: (data: string, name: string | undefined) => void,
  consumer: Pick<EventSink, 'drained'>,
  signal: AbortSignal,
): Promise<void> {
  const decoder = new StringDecoder()
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent: ({ data, event }) => data && onEvent(data, event),
    onError(error) {
      // Older builds of llama.cpp report a failure in a field of their own, and then end the stream as if all were well.
      if (error.field === 'error') throw streamError(parseObject(error.value ?? ''))
      if (error.type === 'max-buffer-size-exceeded')
        throw brokenReply(`has an event longer than ${MAX_EVENT_LENGTH} characters`)
    },
  })
  try {
    await readStream(reply, (bytes) => {
      parser.feed(decoder.write(bytes))
      return consumer.drained()
    })
    // Some servers close without the blank line after their last event.
    parser.feed('\n\n')
  } catch (error) {
    throw connectionError(error, signal)
  }
}
