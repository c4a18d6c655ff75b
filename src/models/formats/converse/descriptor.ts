import type { FormatDescriptor } from '../descriptor.ts'
import { messages } from '../messages/descriptor.ts'

export const converse = {
  name: 'converse',
  inModelName: 'ignored',
  capabilities: { noEmbeddings: true },
  parameters: ['performanceConfig', 'requestMetadata', 'temperature', 'top_p', 'stop', 'max_tokens', 'thinking'],
  parameterPaths: {
    temperature: 'inferenceConfig.temperature',
    top_p: 'inferenceConfig.topP',
    stop: 'inferenceConfig.stopSequences',
    max_tokens: 'inferenceConfig.maxTokens',
    thinking: 'additionalModelRequestFields.thinking',
  },
  // Claude on Bedrock verifies the signatures that a client got from Anthropic's own API.
  acceptsSignaturesOf: (model) => (model.includes('claude') ? [messages.name] : []),
  loadCall: async () => (await import('./call/call-converse.ts')).callConverse,
} as const satisfies FormatDescriptor
