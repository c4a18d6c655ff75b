import { jsonSchema, type Tool, type ToolModelMessage, type ToolResultPart, tool } from 'ai'
import type { CallOptions, ToolDefinition } from '../../tools/client-tools.ts'
import type { Doornote, ToolsOptions } from '../library/types.ts'
import { runCalls, textOrThrow } from './run-calls.ts'
import { withStrictSchema } from './strict-schema.ts'

interface ToolCall {
  toolCallId: string
  toolName: string
  input: unknown
  invalid?: boolean | undefined
}

export interface AiSdkTools {
  /** For `tools` in `generateText` or `streamText`, where you run the calls yourself. */
  definitions: Record<string, Tool<unknown, never>>
  /**
   * Runs the result's calls to these tools in parallel, and gives the one message that holds their results, or none where
   * it made no such call. Calls to other tools are left to you.
   */
  run(result: { toolCalls: readonly ToolCall[] }, options?: CallOptions): Promise<ToolModelMessage[]>
  /** For `tools`, where the SDK runs the calls: with `stopWhen`, or in an agent. */
  runnable: Record<string, Tool<unknown, string>>
}

/**
 * The tools for one conversation on the AI SDK.
 *
 * @example
 * const web = aiSdkTools(await createDoornote())
 * const { text } = await generateText({ model, prompt, tools: web.runnable, stopWhen: stepCountIs(10) })
 */
export function aiSdkTools(doornote: Doornote, options?: ToolsOptions): AiSdkTools {
  const tools = doornote.tools(options)
  const byName = <Shape>(shape: (definition: ToolDefinition) => Shape) =>
    Object.fromEntries(tools.definitions.map((definition) => [definition.name, shape(definition)]))
  return {
    definitions: byName((definition) => {
      const { description, parameters, strict } = withStrictSchema(definition)
      return tool({ description, inputSchema: jsonSchema(parameters), strict })
    }),
    async run({ toolCalls }, options) {
      // The SDK itself answers a call that it could not parse.
      const calls = toolCalls.flatMap((call) =>
        call.invalid ? [] : { ...call, id: call.toolCallId, name: call.toolName },
      )
      const content = (await runCalls(tools, calls, options)).map(({ id, name, text, isError }): ToolResultPart => {
        const output = { type: isError ? 'error-text' : 'text', value: text } as const
        return { type: 'tool-result', toolCallId: id, toolName: name, output }
      })
      return content.length > 0 ? [{ role: 'tool', content }] : []
    },
    runnable: byName(({ name, description, parameters }) =>
      tool({
        description,
        inputSchema: jsonSchema(parameters),
        execute: (input, { abortSignal }) => tools.call(name, input, { signal: abortSignal }).then(textOrThrow),
      }),
    ),
  }
}
