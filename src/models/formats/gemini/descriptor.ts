import type { FormatDescriptor } from '../descriptor.ts'
import { serveSide, withAndWithoutV1 } from '../routes.ts'
import { errorBody } from './error-body.ts'

export const FORMAT = 'gemini'

/** Google's `generateContent`. Its settings in the config may be spelled as in Chat Completions. */
export const gemini = {
  name: FORMAT,
  capabilities: { streamingAlwaysAllowed: true },
  bindingFields: ['cachedContent', 'safetySettings', 'continuationToken'],
  parameters:
    'temperature top_p top_k seed stop presence_penalty frequency_penalty reasoning_effort service_tier response_format max_tokens'.split(
      ' ',
    ),
  effortRefusal: /thinking|budget/i,
  keyHeader: 'x-goog-api-key',
  // The provider's base URL is that of its OpenAI-compatible endpoint, which lies under this API's.
  basePathOf: (path) => path.replace(/(\/v\d+[a-z]*)?(\/openai)?\/?$/, (_, version) => version ?? '/v1beta'),
  serve: serveSide({
    load: () => import('./serve/serve-gemini.ts'),
    errorBody,
    keyParameter: 'key',
    // From their third version on, Google's SDKs default to `v1`, where the list of models is OpenAI's.
    rewriteUrl: ({ method, url, headers }) =>
      method === 'GET' && headers['x-goog-api-client'] ? url?.replace(/^\/v1\/models\b/, '/v1beta/models') : undefined,
    routes: [
      {
        method: 'POST',
        paths: ['/v1beta/models/*', ...withAndWithoutV1('/models/*')],
        handle: (request, { run }) => run(request),
      },
      { method: 'GET', paths: ['/v1beta/models'], handle: (request, { listModels }) => listModels(request) },
      { method: 'GET', paths: ['/v1beta/models/*'], handle: (request, { getModel }) => getModel(request) },
    ],
  }),
  loadCall: async () => (await import('./call/call-gemini.ts')).callGemini,
} as const satisfies FormatDescriptor
