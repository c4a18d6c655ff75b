import { chatCompletions } from '../chat-completions/descriptor.ts'
import type { FormatDescriptor } from '../descriptor.ts'

/**
 * Ollama's own API, the only one in which a request can set the context size and forbid truncation. It is called, and
 * not served. Its settings are spelled as in Chat Completions.
 */
export const ollamaChat = {
  name: 'ollama-chat',
  endpoint: '/api/chat',
  capabilities: { streamingAlwaysAllowed: true },
  parameters: [...chatCompletions.parameters, 'num_ctx', 'keep_alive'],
  parameterPaths: { num_ctx: 'options.num_ctx' },
  effortRefusal: /support thinking|think value/i,
  loadCall: async () => (await import('./call/call-ollama.ts')).callOllama,
} as const satisfies FormatDescriptor
