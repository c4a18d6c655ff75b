import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server'
import type { Core } from '../../gateway/core.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import { checkCollections } from '../../runtime/access/permissions.ts'
import { packageVersion } from '../../runtime/package-files.ts'
import { clientTools } from '../../tools/client-tools.ts'
import type { ClientHistory } from '../../tools/guard/client-history.ts'

export interface McpSession {
  caller: Caller
  history: ClientHistory
  /** By default, all that the caller may read. */
  collections?: readonly string[] | undefined
}

/**
 * An MCP server with the caller's tools. They are worked out for each request, so a new collection and a new day show
 * at once. Results have no `structuredContent`: beside it, Claude Code and Codex would drop the text.
 */
export function createMcpServer(core: Core, { caller, history, collections: chosen }: McpSession): Server {
  if (chosen?.length) checkCollections(chosen, caller)
  async function currentTools() {
    const names = chosen ?? (await (await core.services.collections()).names())
    const collections = names.filter((name) => caller.mayReadCollection(name))
    return clientTools({ services: core.services, caller }, { collections }, history)
  }

  const server = new Server({ name: 'doornote', version: packageVersion() }, { capabilities: { tools: {} } })
  server.setRequestHandler('tools/list', async () => ({
    tools: (await currentTools()).definitions.map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: parameters,
      annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: name !== 'search_documents' },
    })),
  }))
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: input } }, { mcpReq }) => {
    const tools = await currentTools()
    if (!tools.has(name)) {
      const names = tools.definitions.map((tool) => tool.name).join(', ') || 'none'
      const message = `There is no tool ${JSON.stringify(name.slice(0, 100))}. The tools are: ${names}.`
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message)
    }
    const { text, isError } = await tools.call(name, input, mcpReq)
    return { content: [{ type: 'text', text }], ...(isError && { isError }) }
  })
  return server
}
