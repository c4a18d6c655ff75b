import type { FormatDescriptor } from '../descriptor.ts'

export const FORMAT = 'responses'

/** OpenAI's Responses API. */
export const responses = {
  name: FORMAT,
  endpoint: '/responses',
  inModelName: 'selects',
  azureRootPathSince: '2025-03',
  capabilities: {},
  bindingFields: ['prompt', 'conversation'],
  parameters: ['temperature', 'top_p', 'user', 'service_tier', 'reasoning_effort', 'max_tokens'],
  parameterPaths: { reasoning_effort: 'reasoning.effort', max_tokens: 'max_output_tokens' },
  loadCall: async () => (await import('./call/call-responses.ts')).callResponses,
} as const satisfies FormatDescriptor
