import type { ServerResponse } from 'node:http'
import type { ReplyChannel } from '../../models/formats/served-format.ts'

export const JSON_TYPE = 'application/json; charset=utf-8'

/** Writes straight to the socket, once for each read of the upstream and not once for each event. */
export class HttpChannel implements ReplyChannel {
  begun = false
  readonly #response: ServerResponse
  #pending = ''
  #draining: Promise<void> | undefined

  constructor(response: ServerResponse) {
    this.#response = response
  }

  json(text: string): void {
    this.begun = true
    this.#response.writeHead(200, { 'content-type': JSON_TYPE, 'content-length': Buffer.byteLength(text) }).end(text)
  }

  write(frames: string, mediaType = 'text/event-stream'): void {
    if (!this.begun) {
      this.begun = true
      this.#response.writeHead(200, {
        'content-type': `${mediaType}; charset=utf-8`,
        'cache-control': 'no-cache',
        'x-accel-buffering': 'no',
      })
    }
    if (!this.#pending) process.nextTick(() => this.#flush())
    this.#pending += frames
  }

  drained(): Promise<void> | undefined {
    const response = this.#response
    if (!response.writableNeedDrain || response.destroyed) return undefined
    this.#draining ??= new Promise((resolve) => {
      const done = () => {
        response.off('drain', done).off('close', done)
        this.#draining = undefined
        resolve()
      }
      response.on('drain', done).on('close', done)
    })
    return this.#draining
  }

  end(): void {
    if (!this.#response.writableEnded) this.#response.end(this.#pending)
    this.#pending = ''
  }

  #flush() {
    if (this.#pending) this.#response.write(this.#pending)
    this.#pending = ''
  }
}
