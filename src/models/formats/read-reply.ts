import { StringDecoder } from 'node:string_decoder'
import { createParser } from 'eventsource-parser'
import { type JsonObject, parseObject } from '../../core/json.ts'
import type { HttpReply } from '../../runtime/http-client.ts'
import { brokenReply, connectionError, streamError } from './upstream-errors.ts'

export const MAX_EVENT_LENGTH = 32 * 1024 * 1024
/** A turn keeps what its model writes, so a stream that never ends must be ended. */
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

/** Fails, and closes a reply that is of no use without waiting for its end. */
export async function refuseReply(reply: HttpReply, what: string): Promise<never> {
  const fault = brokenReply(what)
  await reply.each(() => Promise.reject(fault)).catch(() => {})
  throw fault
}

/** `reply.each`, up to the limit of a stream. */
export function readStream(reply: HttpReply, onPiece: Parameters<HttpReply['each']>[0]): Promise<void> {
  let size = 0
  return reply.each((bytes) => {
    size += bytes.length
    if (size > MAX_STREAM_BYTES) throw brokenReply(`is longer than ${MAX_STREAM_BYTES} bytes`)
    return onPiece(bytes)
  })
}

export interface EventReader {
  onEvent(data: string, name: string | undefined): void
  /** Asked after each read of the socket. While its promise is pending, the upstream waits. */
  drained(): Promise<void> | undefined
}

/** Reads server-sent events to the end of the reply. Whether that end was a proper one is the format's to judge. */
export async function readEvents(reply: HttpReply, reader: EventReader, signal: AbortSignal): Promise<void> {
  const decoder = new StringDecoder()
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent({ data, event }) {
      if (data) reader.onEvent(data, event)
    },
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
      return reader.drained()
    })
    // Some servers close without the blank line after their last event.
    parser.feed('\n\n')
  } catch (error) {
    throw connectionError(error, signal)
  }
}
