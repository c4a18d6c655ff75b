import { once } from 'node:events'
import { PassThrough } from 'node:stream'
import { isJSONRPCRequest, type JSONRPCMessage } from '@modelcontextprotocol/server'
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Core } from '../../gateway/core.ts'
import { ClientHistory } from '../../tools/guard/client-history.ts'
import { createMcpServer } from './create-server.ts'

/** The SDK's transport drops the calls under way when stdin ends, so `echo ... | doornote mcp` would print nothing. */
class DrainingTransport extends StdioServerTransport {
  readonly #input: PassThrough
  readonly #unanswered = new Set<unknown>()

  constructor(input: PassThrough) {
    super(input)
    this.#input = input
  }

  override async start() {
    const forward = this.onmessage
    this.onmessage = (message) => {
      if (isJSONRPCRequest(message) && message.method !== 'subscriptions/listen') this.#unanswered.add(message.id)
      if ('method' in message && message.method === 'notifications/cancelled') this.#settle(message.params?.requestId)
      forward?.(message)
    }
    await super.start()
    // By the next event-loop iteration, all piped input has been read.
    process.stdin.on('end', () => setImmediate(() => this.#settle(undefined))).pipe(this.#input, { end: false })
  }

  override async send(message: JSONRPCMessage) {
    await super.send(message)
    if (!('method' in message)) this.#settle(message.id)
  }

  override close() {
    process.stdin.destroy()
    this.#input.destroy()
    return super.close()
  }

  #settle(id: unknown) {
    this.#unanswered.delete(id)
    if (process.stdin.readableEnded && this.#unanswered.size === 0) this.#input.end()
  }
}

/** Serves the local user on stdin and stdout, until the client has closed stdin and has its answers. */
export async function serveMcpOnStdio(core: Core, collections: readonly string[] | undefined): Promise<void> {
  if (collections) await (await import('../../gateway/take-turn.ts')).checkExist(core, collections)
  const session = { caller: core.access.local, history: new ClientHistory(), collections }
  const input = new PassThrough()
  const handle = serveStdio(() => createMcpServer(core, session), { transport: new DrainingTransport(input) })
  await once(input, 'close').finally(() => handle.close())
}
