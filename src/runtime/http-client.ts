import { setMaxListeners } from 'node:events'
import { createRequire } from 'node:module'
import type { Agent, Dispatcher } from 'undici'
import { userAgent } from './package-files.ts'
import { type Environment, readProxies } from './proxies.ts'
import { type SocksOptions, socksConnector } from './socks-connector.ts'

const require = createRequire(import.meta.url)

export interface HttpRequest {
  url: string | URL
  /** GET by default. */
  method?: string
  /** Names in lower case. */
  headers?: Record<string, string>
  body?: string | Buffer | undefined
  signal?: AbortSignal | undefined
  /** The longest wait for the headers, and for each chunk of the body. */
  timeoutMs: number
}

export interface HttpReply {
  status: number
  /** By names in lower case. A header that came several times is a list. */
  headers: Readonly<Record<string, string | string[] | undefined>>
  header(name: string): string | undefined
  /** Hands over each chunk of the body. While a promise that `onChunk` returned is pending, the socket is not read. */
  each(onChunk: (bytes: Buffer) => Promise<void> | undefined | void): Promise<void>
  /** The whole body as UTF-8. Fails past `maxBytes`. */
  text(maxBytes?: number): Promise<string>
}

/** It follows no redirect and guards no address, which suits models and engines. Pages go through `src/retrieval/pages/`. */
export interface HttpClient {
  /** The caller must read the body, with `each` or `text`. */
  request(request: HttpRequest): Promise<HttpReply>
  close(): Promise<void>
}

const MAX_REPLY_BYTES = 64 * 1024 * 1024
export const CONNECT_TIMEOUT_MS = 10_000

export type { Environment }

export interface HttpTuning extends Pick<Agent.Options, 'connect' | 'maxHeaderSize'> {
  socksDestinationOf?: SocksOptions['destinationOf']
}

/** `connect` opens every socket that does not go to a proxy. */
export function createHttpClient(
  env: Environment,
  { socksDestinationOf, ...tuning }: HttpTuning = {},
): HttpClient & { dispatcherFor(target: URL): Dispatcher } {
  const proxyFor = readProxies(env)
  const agent = userAgent()
  /** By proxy. The one for direct requests is under undefined. */
  const dispatchers = new Map<URL | undefined, Dispatcher>()
  const closing = new AbortController()
  setMaxListeners(0, closing.signal)

  /** undici is loaded on the first request, which lets the gateway and the MCP server start without it. */
  function createDispatcher(proxy: URL | undefined): Dispatcher {
    const { Agent, ProxyAgent, buildConnector }: typeof import('undici') = require('undici')
    const options = { connectTimeout: CONNECT_TIMEOUT_MS, autoSelectFamily: true, ...tuning }
    if (!proxy) return new Agent(options)
    if (proxy.protocol.startsWith('http')) return new ProxyAgent({ ...options, uri: proxy.href, proxyTunnel: false })
    const connect = socksConnector({
      proxy,
      timeoutMs: CONNECT_TIMEOUT_MS,
      signal: closing.signal,
      startTls: buildConnector({ timeout: CONNECT_TIMEOUT_MS }),
      destinationOf: socksDestinationOf,
    })
    return new Agent({ ...options, connect })
  }

  function dispatcherFor(target: URL): Dispatcher {
    if (closing.signal.aborted) throw new Error('the HTTP client is closed')
    const proxy = proxyFor?.(target)
    const dispatcher = dispatchers.get(proxy) ?? createDispatcher(proxy)
    dispatchers.set(proxy, dispatcher)
    return dispatcher
  }

  return {
    dispatcherFor,
    request({ url, method = 'GET', headers, body, signal, timeoutMs }) {
      return new Promise((resolve, reject) => {
        signal?.throwIfAborted()
        const target = typeof url === 'string' ? new URL(url) : url
        const { origin, pathname, search } = target
        dispatcherFor(target).dispatch(
          {
            origin,
            path: pathname + search,
            method,
            headers: { 'user-agent': agent, ...headers },
            body: body ?? null,
            headersTimeout: timeoutMs,
            bodyTimeout: timeoutMs,
          },
          new ResponseHandler(resolve, reject, signal),
        )
      })
    },
    async close() {
      const destroyed = [...dispatchers.values()].map((dispatcher) => dispatcher.destroy())
      closing.abort()
      await Promise.all(destroyed)
    },
  }
}

/** Seconds to wait, from a `Retry-After` header in either of its forms, or from the finer one of OpenAI and Azure. */
export function retryAfterSeconds(reply: HttpReply): number | undefined {
  const milliseconds = Number(reply.header('retry-after-ms'))
  if (milliseconds > 0) return milliseconds / 1000
  const value = reply.header('retry-after')
  if (!value) return undefined
  const seconds = Number.isFinite(Number(value)) ? Number(value) : (Date.parse(value) - Date.now()) / 1000
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds)
}

interface Reader {
  onChunk: Parameters<HttpReply['each']>[0]
  resolve(): void
  reject(error: unknown): void
}

/**
 * One request and its reply, on undici's handler interface. That saves a Readable for each reply, and lets all the
 * HTTP chunks of one socket read be handled in one call.
 */
class ResponseHandler implements Dispatcher.DispatchHandler, HttpReply {
  status = 0
  headers: HttpReply['headers'] = {}
  #controller: Dispatcher.DispatchController | undefined
  #chunks: Buffer[] = []
  #reader: Reader | undefined
  #outcome: { error: unknown } | 'ended' | undefined
  #busy = false
  readonly #resolve: (reply: HttpReply) => void
  readonly #reject: (error: unknown) => void
  readonly #signal: AbortSignal | undefined
  readonly #onAbort = () => this.#abort(this.#signal?.reason)

  constructor(resolve: (reply: HttpReply) => void, reject: (error: unknown) => void, signal?: AbortSignal) {
    this.#resolve = resolve
    this.#reject = reject
    this.#signal = signal
    signal?.addEventListener('abort', this.#onAbort)
  }

  onRequestStart(controller: Dispatcher.DispatchController) {
    this.#controller = controller
    if (this.#signal?.aborted) controller.abort(this.#signal.reason)
  }

  onResponseStart(_: unknown, status: number, headers: Record<string, string | string[] | undefined>) {
    if (status < 200) return
    this.status = status
    this.headers = headers
    this.#resolve(this)
  }

  onResponseData(_: unknown, chunk: Buffer) {
    if (this.#chunks.push(chunk) === 1) queueMicrotask(() => this.#deliver())
  }

  onResponseEnd() {
    this.#settle('ended')
  }

  onResponseError(_: unknown, error: Error) {
    this.#settle({ error })
  }

  header(name: string) {
    const value = this.headers[name]
    return Array.isArray(value) ? value.join(', ') : value
  }

  each(onChunk: Reader['onChunk']) {
    return new Promise<void>((resolve, reject) => {
      this.#reader = { onChunk, resolve, reject }
      this.#deliver()
    })
  }

  async text(maxBytes = MAX_REPLY_BYTES) {
    const chunks: Buffer[] = []
    let size = 0
    await this.each((chunk) => {
      size += chunk.length
      if (size > maxBytes) throw new Error(`the reply is larger than ${maxBytes} bytes`)
      chunks.push(chunk)
    })
    return joinChunks(chunks).toString()
  }

  #abort(error: unknown) {
    this.#chunks = []
    this.#busy = false
    const running = this.#outcome === undefined
    this.#outcome = undefined
    this.#settle({ error })
    if (running) this.#controller?.abort(error instanceof Error ? error : new Error(String(error)))
  }

  #settle(outcome: { error: unknown } | 'ended') {
    this.#outcome ??= outcome
    this.#signal?.removeEventListener('abort', this.#onAbort)
    if (outcome !== 'ended') this.#reject(outcome.error)
    this.#deliver()
  }

  #deliver() {
    const reader = this.#reader
    if (!reader || this.#busy) return
    if (this.#chunks.length > 0) {
      const chunk = joinChunks(this.#chunks)
      this.#chunks = []
      try {
        const waiting = reader.onChunk(chunk)
        if (waiting) return this.#pauseUntil(waiting)
      } catch (error) {
        return this.#abort(error)
      }
    }
    if (this.#outcome === 'ended') reader.resolve()
    else if (this.#outcome) reader.reject(this.#outcome.error)
  }

  #pauseUntil(waiting: Promise<void>) {
    this.#busy = true
    if (!this.#outcome) this.#controller?.pause()
    waiting.then(
      () => {
        this.#busy = false
        if (!this.#outcome) this.#controller?.resume()
        this.#deliver()
      },
      (error) => this.#abort(error),
    )
  }
}

export function joinChunks(chunks: Buffer[]): Buffer {
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)
}
