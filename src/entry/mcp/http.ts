import type { IncomingMessage, ServerResponse } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import type { Core } from '../../gateway/core.ts'
import { createMcpServer, type McpSession } from './create-server.ts'
import type { KeyHistories } from './key-histories.ts'

export interface McpRequest extends Omit<McpSession, 'history'> {
  request: IncomingMessage
  response: ServerResponse
  body: unknown
}

/** Streamable HTTP, for requests whose key and origin have been checked. */
export function createMcpEndpoint(core: Core, historyOf: KeyHistories): (asked: McpRequest) => Promise<void> {
  return ({ request, response, body, ...session }) => {
    const server = createMcpServer(core, { ...session, history: historyOf(session.caller.name) })
    return toNodeHandler(createMcpHandler(() => server))(request, response, body)
  }
}
