import type { IncomingMessage, ServerResponse } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { LRUCache } from 'lru-cache'
import type { Core } from '../../gateway/core.ts'
import { ClientHistory } from '../../tools/guard/client-history.ts'
import { createMcpServer, type McpSession } from './create-server.ts'

/** Over HTTP there are no sessions, so the URLs and public text that a key has read are kept until it is idle this long. */
const KEY_HISTORY_MS = 60 * 60 * 1000
const MAX_REMEMBERED_KEYS = 1000

export interface McpRequest extends Omit<McpSession, 'history'> {
  request: IncomingMessage
  response: ServerResponse
  body: unknown
}

/** Streamable HTTP, for requests whose key and origin have been checked. */
export function createMcpEndpoint(core: Core): (asked: McpRequest) => Promise<void> {
  const histories = new LRUCache<string, ClientHistory>({
    max: MAX_REMEMBERED_KEYS,
    ttl: KEY_HISTORY_MS,
    updateAgeOnGet: true,
    memoMethod: () => new ClientHistory(),
  })
  return ({ request, response, body, ...session }) => {
    const server = createMcpServer(core, { ...session, history: histories.memo(session.caller.name) })
    return toNodeHandler(createMcpHandler(() => server))(request, response, body)
  }
}
