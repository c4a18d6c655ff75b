import type { Usage } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import { isSearchType, type ResponsesRequest } from '../wire.ts'

/** The fields of a response that do not change while it is written: mostly the request's, with OpenAI's defaults. */
export function responseHead(id: string, wire: ResponsesRequest, dropped: readonly JsonObject[]): JsonObject {
  return {
    id,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    background: false,
    instructions: wire.instructions ?? null,
    max_output_tokens: wire.max_output_tokens ?? null,
    max_tool_calls: wire.max_tool_calls ?? null,
    model: wire.model,
    parallel_tool_calls: wire.parallel_tool_calls ?? true,
    previous_response_id: wire.previous_response_id ?? null,
    prompt_cache_key: wire.prompt_cache_key ?? null,
    prompt_cache_retention: wire.prompt_cache_retention ?? null,
    reasoning: { effort: null, summary: null, ...wire.reasoning },
    safety_identifier: wire.safety_identifier ?? null,
    service_tier: 'default',
    store: wire.store ?? true,
    temperature: wire.temperature ?? 1,
    text: { verbosity: 'medium', ...wire.text, format: wire.text?.format ?? { type: 'text' } },
    tool_choice: wire.tool_choice ?? 'auto',
    tools: (wire.tools ?? []).filter((tool) => !dropped.includes(tool)).map(withDefaults),
    top_logprobs: wire.top_logprobs ?? 0,
    top_p: wire.top_p ?? 1,
    truncation: wire.truncation ?? 'disabled',
    user: wire.user ?? null,
    metadata: wire.metadata ?? {},
    // Set at the end. Keys added later to so large an object would make it slow to copy and to write out.
    status: undefined,
    error: undefined,
    incomplete_details: undefined,
    output: undefined,
    usage: undefined,
    doornote: undefined,
  }
}

function withDefaults(tool: JsonObject): JsonObject {
  if (isSearchType(tool.type)) return { filters: null, search_context_size: 'medium', user_location: null, ...tool }
  return tool.type === 'function' ? { description: null, parameters: null, strict: null, ...tool } : tool
}

export function writeUsage({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens }: Usage) {
  return {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: cacheReadTokens, cache_write_tokens: cacheWriteTokens },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: reasoningTokens },
    total_tokens: inputTokens + outputTokens,
  }
}
