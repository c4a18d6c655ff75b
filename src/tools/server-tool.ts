import type { CallReport } from '../core/event.ts'
import type { JsonObject } from '../core/json.ts'
import type { Source } from '../core/source.ts'
import type { FunctionTool } from '../core/tool.ts'
import type { RetrievalContext } from './retrieve.ts'
import type { SourceRegistry } from './source-registry.ts'

export interface ToolContext extends Required<RetrievalContext> {
  /** Absent when a model in the client calls the tool (MCP, the library), because we do not see its conversation. */
  registry?: SourceRegistry
  /** The user's last message, or '' if it is unknown. */
  question: string
  today: string
  fresh?: boolean | undefined
  store?: boolean | undefined
}

export interface ToolOutput {
  sources: Source[]
  /** A line for the model, after the sources. */
  notice?: string | undefined
  content?: string
  /** In JSON, `[2]` is an array and not a footnote marker. */
  isJson?: boolean
}

export interface ToolResult {
  /** Cuts the result to a token budget. Called in call order, so source numbers do not depend on timing. */
  toOutput(maxTokens: number): ToolOutput
  report?: Omit<CallReport, 'milliseconds'>
}

export interface ServerTool {
  definition: FunctionTool
  /** The size of one result when the model's context has room for it. */
  preferredTokens: number
  maxUses?: number | undefined
  run(input: JsonObject, signal: AbortSignal | undefined): Promise<ToolResult>
}

/** The first property is required, and the others are optional. */
export function defineTool(name: string, description: string, properties: JsonObject): FunctionTool {
  const parameters = { type: 'object', properties, required: Object.keys(properties).slice(0, 1) }
  return { type: 'function', name, description, parameters }
}
