import { finished } from 'node:stream/promises'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Core } from '../gateway/core.ts'
import { ReadingMemory } from '../tools/reading-memory.ts'
import { createMcpServer } from './create-server.ts'

/** Serves the local user on stdin and stdout, until the client closes stdin. */
export async function serveMcpOnStdio(core: Core, collections: readonly string[] | undefined): Promise<void> {
  const session = { caller: core.access.local, memory: new ReadingMemory(), collections }
  const handle = serveStdio(() => createMcpServer(core, session))
  await finished(process.stdin).finally(() => handle.close())
}
