import type { Format } from '../../core/message.ts'
import type { CalledFormat } from './called-format.ts'

/** Each format loads when a model first needs it. */
export const CALLED_FORMATS: Record<Format, () => Promise<CalledFormat>> = {
  'chat-completions': async () => (await import('./chat-completions/call/call-chat.ts')).callChat,
  messages: async () => (await import('./messages/call/call-messages.ts')).callMessages,
  responses: async () => (await import('./responses/call/call-responses.ts')).callResponses,
  converse: async () => (await import('./converse/call/call-converse.ts')).callConverse,
}
