import { isObject, type JsonObject, parseObject } from '../../../core/json.ts'
import type { FunctionTool } from '../../../core/tool.ts'
import { FORMAT } from './wire.ts'

/** The loop sees every client tool as a plain function. This is the original declaration, kept in its `extras`. */
export interface ToolDeclaration extends JsonObject {
  declared: JsonObject & { name: string }
  namespace?: { name: string; description?: string | null }
}

export function declarationOf({ extras }: FunctionTool): ToolDeclaration | undefined {
  return isObject(extras?.[FORMAT]?.declared) ? (extras[FORMAT] as ToolDeclaration) : undefined
}

/** A custom tool takes free text. As a function, it takes that text in its one argument. */
export const CUSTOM_PARAMETERS = {
  type: 'object',
  properties: { input: { type: 'string', description: "The tool's whole input, as raw text" } },
  required: ['input'],
}

export const customArguments = (input: string) => JSON.stringify({ input })

/** Small models give the argument another name, or write the text bare. */
export function customInput(text: string): string {
  const given = parseObject(text) ?? {}
  const values = Object.values(given)
  const input = given.input ?? (values.length === 1 ? values[0] : undefined)
  return typeof input === 'string' ? input : text
}

/** The item that stands for a call to a client's tool, under the name and namespace that the client gave it. */
export function callItem(
  callId: string,
  name: string,
  text: string,
  declaration: ToolDeclaration | undefined,
): JsonObject {
  const names = { call_id: callId, name: declaration?.declared.name ?? name, namespace: declaration?.namespace?.name }
  return declaration?.declared.type === 'custom'
    ? { type: 'custom_tool_call', ...names, input: customInput(text) }
    : { type: 'function_call', ...names, arguments: text }
}
