import { serveMcpOnStdio } from '../mcp/stdio.ts'
import { type ConfigFlags, readSettings, withCore } from './session.ts'

export async function mcpCommand(flags: ConfigFlags & { collection?: string[] }): Promise<void> {
  await withCore(await readSettings(flags), (core) => serveMcpOnStdio(core, flags.collection))
}
