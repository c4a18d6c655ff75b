import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool'
import type { Message, Tool, ToolResultBlockParam } from '@anthropic-ai/sdk/resources/messages'
import type { CallOptions } from '../../tools/client-tools.ts'
import type { Doornote, ToolsOptions } from '../library/types.ts'
import { runCalls, textOrThrow } from './run-calls.ts'

export interface MessagesTools {
  /** For `tools` in `messages.create`. */
  definitions: Tool[]
  /**
   * Runs the message's calls to these tools in parallel, and gives the one user message that holds their results, or none
   * where it made no such call. Calls to other tools are left to you.
   */
  run(
    message: Pick<Message, 'content'>,
    options?: CallOptions,
  ): Promise<{ role: 'user'; content: ToolResultBlockParam[] }[]>
  /** For `tools` in `beta.messages.toolRunner`. */
  runnable: BetaRunnableTool[]
}

/**
 * The tools for one conversation on Messages.
 *
 * @example
 * const web = messagesTools(await createDoornote())
 * const reply = await anthropic.beta.messages.toolRunner({ model, max_tokens: 1024, messages, tools: web.runnable })
 */
export function messagesTools(doornote: Doornote, options?: ToolsOptions): MessagesTools {
  const tools = doornote.tools(options)
  const definitions = tools.definitions.map(({ parameters, ...tool }) => ({
    ...tool,
    input_schema: parameters,
    strict: true,
  }))
  return {
    definitions,
    async run(message, options) {
      const calls = message.content.filter((block) => block.type === 'tool_use')
      const content = (await runCalls(tools, calls, options)).map(({ id, text, isError }): ToolResultBlockParam => {
        return { type: 'tool_result', tool_use_id: id, content: text, is_error: isError }
      })
      return content.length > 0 ? [{ role: 'user', content }] : []
    },
    runnable: definitions.map((definition) => ({
      ...definition,
      parse: (input) => input,
      run: (input, context) => tools.call(definition.name, input, context).then(textOrThrow),
    })),
  }
}
