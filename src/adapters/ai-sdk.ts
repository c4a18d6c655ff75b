import { jsonSchema, type Tool, tool } from 'ai'
import type { Doornote, ToolsOptions } from '../library/types.ts'
import { textOrThrow } from './text-or-throw.ts'

/**
 * The tools for one conversation on the AI SDK, by name.
 *
 * @example
 * const tools = aiSdkTools(await createDoornote())
 * const { text } = await generateText({ model, prompt, tools, stopWhen: stepCountIs(10) })
 */
export function aiSdkTools(doornote: Doornote, options?: ToolsOptions): Record<string, Tool<unknown, string>> {
  const tools = doornote.tools(options)
  return Object.fromEntries(
    tools.definitions.map(({ name, description, parameters }) => [
      name,
      tool({
        description,
        inputSchema: jsonSchema(parameters),
        execute: (input, { abortSignal }) => tools.call(name, input, { signal: abortSignal }).then(textOrThrow),
      }),
    ]),
  )
}
