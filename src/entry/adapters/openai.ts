import type { RunnableToolFunctionWithoutParse } from 'openai/lib/RunnableFunction'
import type {
  ChatCompletionFunctionTool,
  ChatCompletionMessage,
  ChatCompletionToolMessageParam,
} from 'openai/resources/chat/completions'
import type { FunctionTool, Response, ResponseInputItem } from 'openai/resources/responses/responses'
import type { CallOptions } from '../../tools/client-tools.ts'
import type { Doornote, ToolsOptions } from '../library/types.ts'
import { runCalls } from './run-calls.ts'
import { withStrictSchema } from './strict-schema.ts'

export interface ChatTools {
  /** For `tools` in `chat.completions.create`. */
  definitions: ChatCompletionFunctionTool[]
  /** Runs the message's calls to these tools in parallel, and gives their results. Calls to other tools are left to you. */
  run(
    message: Pick<ChatCompletionMessage, 'tool_calls'>,
    options?: CallOptions,
  ): Promise<ChatCompletionToolMessageParam[]>
  /** For `tools` in `chat.completions.runTools`. */
  runnable: RunnableToolFunctionWithoutParse[]
}

export interface ResponsesTools {
  /** For `tools` in `responses.create`. */
  definitions: FunctionTool[]
  /** Runs the response's calls to these tools in parallel, and gives their outputs. Calls to other tools are left to you. */
  run(response: Pick<Response, 'output'>, options?: CallOptions): Promise<ResponseInputItem.FunctionCallOutput[]>
}

/**
 * The tools for one conversation on Chat Completions.
 *
 * @example
 * const web = chatTools(await createDoornote())
 * const answer = await openai.chat.completions.runTools({ model, messages, tools: web.runnable }).finalContent()
 */
export function chatTools(doornote: Doornote, options?: ToolsOptions): ChatTools {
  const tools = doornote.tools(options)
  const functions = tools.definitions.map(withStrictSchema)
  return {
    definitions: functions.map((definition) => ({ type: 'function', function: definition })),
    async run(message, options) {
      const made = (message.tool_calls ?? []).filter((call) => 'function' in call)
      const calls = made.map(({ id, function: { name, arguments: input } }) => ({ id, name, input }))
      const results = await runCalls(tools, calls, options)
      return results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text }))
    },
    runnable: functions.map((definition) => ({
      type: 'function',
      function: {
        ...definition,
        function: async (input, runner) => (await tools.call(definition.name, input, runner.controller)).text,
      },
    })),
  }
}

/**
 * The tools for one conversation on Responses.
 *
 * @example
 * const web = responsesTools(await createDoornote())
 * const response = await openai.responses.create({ model, input, tools: web.definitions })
 * const outputs = await web.run(response)
 */
export function responsesTools(doornote: Doornote, options?: ToolsOptions): ResponsesTools {
  const tools = doornote.tools(options)
  return {
    definitions: tools.definitions.map((definition) => ({ type: 'function', ...withStrictSchema(definition) })),
    async run({ output }, options) {
      const made = output.filter((item) => item.type === 'function_call')
      const calls = made.map(({ call_id: id, name, arguments: input }) => ({ id, name, input }))
      const results = await runCalls(tools, calls, options)
      return results.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text }))
    },
  }
}
