import type { FormatDescriptor } from '../descriptor.ts'
import { openAiErrorBody } from '../openai-error.ts'
import { serveSide, withAndWithoutV1 } from '../routes.ts'

export const FORMAT = 'responses'
const BY_ID = withAndWithoutV1('/responses/:id')
const INPUT_ITEMS = withAndWithoutV1('/responses/:id/input_items')

export const responses = {
  name: FORMAT,
  endpoint: '/responses',
  inModelName: 'selects',
  azureRootPathSince: '2025-03',
  capabilities: {},
  bindingFields: ['prompt', 'conversation'],
  parameters: ['temperature', 'top_p', 'user', 'service_tier', 'reasoning_effort', 'verbosity', 'max_tokens'],
  parameterPaths: {
    reasoning_effort: 'reasoning.effort',
    verbosity: 'text.verbosity',
    max_tokens: 'max_output_tokens',
  },
  effortRefusal: /reasoning[._]effort|'reasoning'|does not support thinking/i,
  serve: serveSide({
    load: () => import('./serve/serve-responses.ts'),
    errorBody: openAiErrorBody,
    routes: [
      { method: 'POST', paths: withAndWithoutV1('/responses'), handle: ({ answer }, { open }) => answer(open) },
      {
        method: 'POST',
        paths: withAndWithoutV1('/responses/input_tokens'),
        handle: async ({ countTokens }, { open }) => ({
          object: 'response.input_tokens',
          input_tokens: await countTokens(open),
        }),
      },
      { method: 'GET', paths: withAndWithoutV1('/responses'), handle: (_, serve) => serve.refuseWebSocket() },
      { method: 'GET', paths: BY_ID, handle: (request, serve) => serve.getResponse(request) },
      { method: 'DELETE', paths: BY_ID, handle: (request, serve) => serve.deleteResponse(request) },
      { method: 'GET', paths: INPUT_ITEMS, handle: (request, serve) => serve.listInputItems(request) },
    ],
  }),
  loadCall: async () => (await import('./call/call-responses.ts')).callResponses,
} as const satisfies FormatDescriptor
