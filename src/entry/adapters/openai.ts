import type { RunnableToolFunctionWithoutParse } from 'openai/lib/RunnableFunction'
import type {
  ChatCompletionFunctionTool,
  ChatCompletionMessage,
  ChatCompletionToolMessageParam,
} from 'openai/resources/chat/completions'
import type { FunctionTool, Response, ResponseInputItem } from 'openai/resources/responses/responses'
import type { CallOptions } from '../../tools/client-tools.ts'
import type { Doornote, ToolsOptions } from '../library/types.ts'
import { strictly } from './strictly.ts'

export interface ChatTools {
  /** For `tools` in `chat.completions.create`. */
  definitions: ChatCompletionFunctionTool[]
  /** Runs the message's calls to these tools at once, and gives their results. Calls to other tools are left to you. */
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
  /** Runs the response's calls to these tools at once, and gives their outputs. Calls to other tools are left to you. */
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
  const functions = tools.definitions.map(strictly)
  return {
    definitions: functions.map((definition) => ({ type: 'function', function: definition })),
    run: ({ tool_calls: calls }, options) =>
      Promise.all(
        (calls ?? [])
          .flatMap((call) => ('function' in call && tools.has(call.function.name) ? [call] : []))
          .map(async ({ id, function: { name, arguments: input } }) => {
            const { text } = await tools.call(name, input, options)
            return { role: 'tool', tool_call_id: id, content: text }
          }),
      ),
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
    definitions: tools.definitions.map((definition) => ({ type: 'function', ...strictly(definition) })),
    run: ({ output }, options) =>
      Promise.all(
        output
          .flatMap((item) => (item.type === 'function_call' && tools.has(item.name) ? [item] : []))
          .map(async ({ call_id, name, arguments: input }) => {
            const { text } = await tools.call(name, input, options)
            return { type: 'function_call_output', call_id, output: text }
          }),
      ),
  }
}
