import type { Message } from '../../../../core/message.ts'
import type { ResponseFormat, TurnRequest } from '../../../../core/request.ts'
import type { ServerTools } from '../../../../core/tool.ts'
import { readEffort } from '../../openai-effort.ts'
import { invalidField } from '../../parse-request.ts'
import { FORMAT, type ResponsesRequest } from '../wire.ts'
import type { ClientTools } from './read-tools.ts'

/** Both features store state at the upstream, where all callers share the operator's key. */
export function refuseUnsupported({ conversation, background }: ResponsesRequest): void {
  if (conversation) throw invalidField('conversation', 'is not served. Use previous_response_id')
  if (background) throw invalidField('background', 'is not served. Use stream: true for a long response')
}

export function readRequest(
  wire: ResponsesRequest,
  history: Message[],
  tools: ClientTools,
  serverTools: ServerTools,
): TurnRequest {
  const { model, input, instructions, previous_response_id, stream, stream_options, store, ...options } = wire
  const { tools: _, tool_choice, parallel_tool_calls, max_output_tokens, max_tool_calls, ...settings } = options
  const { temperature, top_p, ...rest } = settings
  return {
    messages: instructions ? [{ role: 'system', parts: [{ type: 'text', text: instructions }] }, ...history] : history,
    tools: tools.tools,
    serverTools,
    toolChoice: tools.choice(),
    parallelToolCalls: parallel_tool_calls ?? undefined,
    maxOutputTokens: max_output_tokens ?? undefined,
    temperature: temperature ?? undefined,
    topP: top_p ?? undefined,
    responseFormat: readResponseFormat(wire.text),
    reasoning: readEffort(wire.reasoning?.effort),
    stream: stream ?? false,
    atRoundLimit: 'answer',
    besideClientCall: 'run',
    callIdPrefix: 'call',
    store: store ?? true,
    extras: { [FORMAT]: rest },
  }
}

function readResponseFormat(text: ResponsesRequest['text']): ResponseFormat | undefined {
  const format = text?.format
  if (format?.type === 'json_schema') return { ...format, strict: format.strict ?? undefined }
  return format?.type === 'json_object' ? { type: 'json' } : undefined
}
