import type { FormatDescriptor } from '../descriptor.ts'
import { serveSide, withAndWithoutV1 } from '../routes.ts'
import { errorBody } from './outcome.ts'

export const FORMAT = 'messages'

export const messages = {
  name: FORMAT,
  endpoint: '/messages',
  capabilities: { noEmbeddings: true, separateFetchTool: true, listsSearchResults: true },
  bindingFields: ['mcp_servers', 'container', 'inference_geo'],
  parameters: ['temperature', 'top_p', 'top_k', 'thinking', 'max_tokens', 'stop'],
  parameterPaths: { stop: 'stop_sequences' },
  serve: serveSide({
    load: () => import('./serve/serve-messages.ts'),
    errorBody,
    requestIdHeader: 'request-id',
    routes: [
      { method: 'POST', paths: withAndWithoutV1('/messages'), handle: ({ answer }, { open }) => answer(open) },
      {
        method: 'POST',
        paths: withAndWithoutV1('/messages/count_tokens'),
        handle: async ({ countTokens }, { openPrompt }) => ({ input_tokens: await countTokens(openPrompt) }),
      },
      // Claude Code calls this, with no key, to see whether it is online.
      { method: 'HEAD', paths: ['/api/hello'], open: true, handle: () => undefined },
    ],
  }),
  loadCall: async () => (await import('./call/call-messages.ts')).callMessages,
} as const satisfies FormatDescriptor
