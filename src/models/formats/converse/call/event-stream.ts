import { crc32 } from 'node:zlib'
import { EventStreamCodec } from '@smithy/eventstream-codec'
import { messageOf } from '../../../../core/error.ts'
import { parseObject } from '../../../../core/json.ts'
import { MAX_EVENT_LENGTH, parseEvent } from '../../read-reply.ts'
import { brokenReply, upstreamError } from '../../upstream-errors.ts'
import type { StreamEvent } from '../wire.ts'

/** The frame's length, its headers' length, and a checksum of the two. */
const PRELUDE_BYTES = 12
const CHECKSUM_BYTES = 4

const STATUSES = new Map([
  ['validationException', 400],
  ['throttlingException', 429],
  ['internalServerException', 500],
  ['serviceUnavailableException', 503],
  ['modelTimeoutException', 504],
])

const PLAIN_TEXT = /^\{"contentBlockIndex":\d+,"delta":\{"text":"([^"\\]*)"\}/

/** Most events are a few words with nothing to unescape, and matching those takes a tenth of the time of parsing. */
function parsePayload(json: string): StreamEvent {
  const text = PLAIN_TEXT.exec(json)?.[1]
  return text === undefined ? parseEvent(json) : { delta: { text } }
}

/** Cuts AWS's binary event stream into events. An exception in it is thrown. */
export class EventStreamParser {
  readonly #codec = new EventStreamCodec(
    (bytes) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text),
  )
  readonly #onEvent: (name: string, event: StreamEvent) => void
  #buffer: Buffer[] = []
  #bufferedBytes = 0
  #awaitedBytes = 0
  #last = { headers: Buffer.alloc(0), name: '' }

  constructor(onEvent: (name: string, event: StreamEvent) => void) {
    this.#onEvent = onEvent
  }

  get isInsideFrame(): boolean {
    return this.#bufferedBytes > 0
  }

  feed(piece: Buffer): void {
    this.#buffer.push(piece)
    this.#bufferedBytes += piece.length
    if (this.#bufferedBytes < this.#awaitedBytes) return
    const bytes = this.#buffer.length === 1 ? piece : Buffer.concat(this.#buffer)
    let at = 0
    for (;;) {
      const length = bytes.length - at < PRELUDE_BYTES ? PRELUDE_BYTES : bytes.readUInt32BE(at)
      if (length > MAX_EVENT_LENGTH) throw brokenReply(`has an event longer than ${MAX_EVENT_LENGTH} bytes`)
      this.#awaitedBytes = length
      if (at + length > bytes.length) break
      if (!this.#readWithCachedHeaders(bytes, at, at + length)) this.#decode(bytes.subarray(at, at + length))
      at += length
    }
    this.#buffer = at < bytes.length ? [bytes.subarray(at)] : []
    this.#bufferedBytes = bytes.length - at
  }

  /**
   * Nearly every frame has the headers of the one before, and decoding them is most of the codec's cost. Such a frame
   * needs only its checksum, which covers all of it. Other frames, and those with a bad checksum, go to the codec.
   */
  #readWithCachedHeaders(bytes: Buffer, start: number, end: number): boolean {
    const { headers, name } = this.#last
    const payloadAt = start + PRELUDE_BYTES + headers.length
    const checksumAt = end - CHECKSUM_BYTES
    if (!name || payloadAt > checksumAt || bytes.readUInt32BE(start + 4) !== headers.length) return false
    if (headers.compare(bytes, start + PRELUDE_BYTES, payloadAt) !== 0) return false
    const covered = new Uint8Array(bytes.buffer, bytes.byteOffset + start, checksumAt - start)
    if (crc32(covered) !== bytes.readUInt32BE(checksumAt)) return false
    this.#onEvent(name, parsePayload(bytes.toString('utf8', payloadAt, checksumAt)))
    return true
  }

  #decode(frame: Buffer) {
    let message: ReturnType<EventStreamCodec['decode']>
    try {
      message = this.#codec.decode(frame)
    } catch (error) {
      throw brokenReply(`has a damaged frame (${messageOf(error)})`, error)
    }
    const header = (name: string) => String(message.headers[name]?.value ?? '')
    const payload = Buffer.from(message.body).toString()
    if (header(':message-type') !== 'event') {
      const type = header(':exception-type') || header(':error-code')
      const words = header(':error-message') || `Bedrock reported ${type}.`
      throw upstreamError(STATUSES.get(type) ?? 502, parseObject(payload) ?? {}, words)
    }
    const headers = Buffer.from(frame.subarray(PRELUDE_BYTES, PRELUDE_BYTES + frame.readUInt32BE(4)))
    this.#last = { headers, name: header(':event-type') }
    this.#onEvent(this.#last.name, parseEvent(payload))
  }
}
