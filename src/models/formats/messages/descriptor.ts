import type { FormatDescriptor } from '../descriptor.ts'

export const FORMAT = 'messages'

/** Anthropic's Messages API. */
export const messages = {
  name: FORMAT,
  endpoint: '/messages',
  capabilities: { separateFetchTool: true, listsSearchResults: true },
  bindingFields: ['mcp_servers', 'container', 'inference_geo'],
  parameters: ['temperature', 'top_p', 'top_k', 'thinking', 'max_tokens', 'stop'],
  parameterPaths: { stop: 'stop_sequences' },
  loadCall: async () => (await import('./call/call-messages.ts')).callMessages,
} as const satisfies FormatDescriptor
