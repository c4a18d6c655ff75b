import { ChildProcess } from 'node:child_process'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { Socket } from 'node:net'
import { Client, type FetchLike, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { isObject } from '../../../core/json.ts'
import { type HttpClient, type HttpReply, retryAfterSeconds } from '../../../runtime/http-client.ts'
import { packageVersion } from '../../../runtime/package-files.ts'
import { bearer, type Endpoint, MAX_REPLY_BYTES } from '../endpoint.ts'
import { statusFailure, unreachable } from '../engine-failure.ts'
import type { EngineSettings } from '../engine-types.ts'

export const CONNECT_TIMEOUT_MS = 60_000
const PASSED_HEADERS = ['content-type', 'mcp-session-id', 'mcp-protocol-version']

export type McpConnection = ReturnType<typeof connect>

/** `tools` resolves once the server has answered the handshake. */
export function connect(endpoint: Endpoint, settings: EngineSettings) {
  // Probing a command for the newest protocol would start it twice.
  const versionNegotiation = { mode: settings.command ? 'legacy' : 'auto' } as const
  const client = new Client({ name: 'doornote', version: packageVersion() }, { versionNegotiation })
  const open = async () => {
    await client.connect(transport(endpoint, settings), { timeout: CONNECT_TIMEOUT_MS })
    return (await client.listTools(undefined, { timeout: CONNECT_TIMEOUT_MS })).tools
  }
  return { client, tools: open() }
}

/** An idle server must not keep a program alive that has forgotten `close()`. A pending call's own timer does. */
class BackgroundCommand extends StdioClientTransport {
  #child: unknown

  override async start() {
    // The SDK does not expose its child process, but Node announces each new one, synchronously.
    const onSpawn = (message: unknown) => {
      if (isObject(message)) this.#child = message.process
    }
    subscribe('child_process', onSpawn)
    const started = super.start()
    unsubscribe('child_process', onSpawn)
    await started
    for (const handle of this.#handles()) handle.unref()
  }

  override close() {
    for (const handle of this.#handles()) handle.ref()
    return super.close()
  }

  #handles(): (ChildProcess | Socket)[] {
    const child = this.#child
    return child instanceof ChildProcess ? [child, ...child.stdio.filter((pipe) => pipe instanceof Socket)] : []
  }
}

function transport({ url, headers, http }: Endpoint, { command, args, env, api_key }: EngineSettings) {
  // Its stderr may hold queries, which must not reach our log.
  if (command) return new BackgroundCommand({ command, args, env, stderr: 'ignore', maxBufferSize: MAX_REPLY_BYTES })
  const requestInit = { headers: { ...bearer(api_key), ...headers } }
  return new StreamableHTTPClientTransport(url, { requestInit, fetch: fetchThrough(http) })
}

/** Our own client honours proxy variables, names the product and follows no redirect; Node's `fetch` does not. */
function fetchThrough(http: HttpClient): FetchLike {
  return async (url, init) => {
    const headers = Object.fromEntries(new Headers(init?.headers))
    const method = init?.method === 'POST' ? 'POST' : 'GET'
    // A search needs no standing stream of notifications, only one that resumes an answer.
    if (method === 'GET' && !headers['last-event-id']) return new Response(null, { status: 405 })
    const body = typeof init?.body === 'string' ? init.body : undefined
    const reply = await http
      .request({ url, method, headers, body, signal: init?.signal ?? undefined, timeoutMs: 0 })
      .catch((error) => {
        throw init?.signal?.aborted ? error : unreachable(new URL(url), error)
      })
    const { status } = reply
    if (status === 204 || status === 429 || (status >= 300 && status < 400)) {
      await reply.text(MAX_REPLY_BYTES)
      if (status === 204) return new Response(null, { status })
      throw statusFailure(status, retryAfterSeconds(reply))
    }
    const passed = PASSED_HEADERS.flatMap((name): [string, string][] => {
      const value = reply.header(name)
      return value ? [[name, value]] : []
    })
    return new Response(bodyOf(reply), { status, headers: passed })
  }
}

function bodyOf(reply: HttpReply): ReadableStream<Uint8Array> {
  let size = 0
  return new ReadableStream({
    start(stream) {
      reply
        .each((piece) => {
          size += piece.length
          if (size > MAX_REPLY_BYTES) throw new Error(`the reply is larger than ${MAX_REPLY_BYTES} bytes`)
          stream.enqueue(piece)
        })
        .then(() => stream.close())
        .catch((error) => stream.error(error))
    },
  })
}
