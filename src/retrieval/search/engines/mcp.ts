import { ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { messageOf } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import type { EngineOptions } from '../engine.ts'
import { EngineFailure, redact, statusFailure } from '../engine-failure.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { CONNECT_TIMEOUT_MS, connect, type McpConnection } from './mcp-connection.ts'
import { chooseTool, toolInput, toolResults } from './mcp-tool.ts'

/** Shorter values are switches such as `1` or `true`, and hiding them would garble a message. */
const MIN_SECRET_CHARACTERS = 6

const timeoutError = () => new EngineFailure('did not finish the MCP handshake in time')

/** Any MCP server's search tool. One connection serves all searches, and is made again when it breaks. */
export const createAdapter: AdapterFactory = (endpoint, settings) => {
  const values = [endpoint.headers, settings.env ?? {}].flatMap(Object.values)
  const secrets = [...values, ...endpoint.url.searchParams.values(), ...(settings.args ?? [])]
    .flatMap((value: string) => value.split(/[ =]/))
    .filter((value) => value.length >= MIN_SECRET_CHARACTERS)
  const quote = (text: string, query: string) => redact(text, [query, settings.api_key, ...secrets])
  let current: McpConnection | undefined
  let closed = false

  function open(): McpConnection {
    if (closed) throw new EngineFailure('is closed')
    const connection = connect(endpoint, settings)
    connection.client.onclose = () => {
      if (current === connection) current = undefined
    }
    connection.tools.catch(() => drop(connection))
    return connection
  }

  async function drop(connection: McpConnection | undefined) {
    if (current === connection) current = undefined
    await connection?.client.close().catch(() => {})
  }

  async function call(query: string, options: EngineOptions, mayReconnect: boolean) {
    const { signal } = options
    current ??= open()
    const connection = current
    try {
      // One search's signal must not end a handshake that others wait for.
      const tools = await withDeadline({ ms: CONNECT_TIMEOUT_MS, signal, timeoutError }, () => connection.tools)
      const tool = chooseTool(tools, settings.tool)
      const input = toolInput(tool, query, options, settings.params)
      return await connection.client.callTool({ name: tool.name, arguments: input }, { signal })
    } catch (error) {
      signal.throwIfAborted()
      // A server that has restarted no longer knows our session, and says so with one of these.
      const forgotten = error instanceof SdkHttpError && [400, 404].includes(error.status)
      if (forgotten) await drop(connection)
      if (mayReconnect && current !== connection) return call(query, options, false)
      throw failureOf(error, query)
    }
  }

  function failureOf(error: unknown, query: string): EngineFailure {
    const known = [error, error instanceof Error && error.cause].find((cause) => cause instanceof EngineFailure)
    if (known) return known
    if (error instanceof SdkHttpError) return statusFailure(error.status)
    const what =
      error instanceof ProtocolError ? 'refused the call' : `failed${settings.command ? ' as a command' : ''}`
    return new EngineFailure(`${what}: ${quote(messageOf(error), query)}`)
  }

  return {
    async search(query, options) {
      const result = await call(query, options, current !== undefined)
      if (!result.isError) return toolResults(result)
      const text = result.content.map((block) => (block.type === 'text' ? block.text : '')).join(' ')
      throw new EngineFailure(`sent an error: ${quote(text, query)}`)
    },
    close() {
      closed = true
      return drop(current)
    },
  }
}
