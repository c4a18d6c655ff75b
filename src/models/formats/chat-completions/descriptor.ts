import type { FormatDescriptor } from '../descriptor.ts'
import { openAiErrorBody } from '../openai-error.ts'
import { serveSide, withAndWithoutV1 } from '../routes.ts'

export const FORMAT = 'chat-completions'

/** OpenAI's Chat Completions, which most model servers also speak. */
export const chatCompletions = {
  name: FORMAT,
  endpoint: '/chat/completions',
  capabilities: { streamingAlwaysAllowed: true },
  bindingFields: [
    'logit_bias',
    'allowed_token_ids',
    'bad_words',
    'stop_token_ids',
    'grammar',
    'json_schema',
    'structured_outputs',
    'guided_json',
    'guided_regex',
    'guided_choice',
    'guided_grammar',
    'continue_final_message',
    'documents',
    'data_sources',
    'guardrailConfig',
  ],
  parameters:
    'temperature top_p top_k min_p seed stop presence_penalty frequency_penalty repetition_penalty logit_bias user reasoning_effort verbosity service_tier response_format chat_template_kwargs max_tokens'.split(
      ' ',
    ),
  effortRefusal: /reasoning|thinking|effort/i,
  serve: serveSide({
    load: () => import('./serve/serve-chat.ts'),
    errorBody: openAiErrorBody,
    routes: [
      { method: 'POST', paths: withAndWithoutV1('/chat/completions'), handle: ({ answer }, { open }) => answer(open) },
    ],
  }),
  loadCall: async () => (await import('./call/call-chat.ts')).callChat,
} as const satisfies FormatDescriptor
