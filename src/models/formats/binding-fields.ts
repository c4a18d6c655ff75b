import { isObject } from '../../core/json.ts'
import type { Format } from '../../core/message.ts'
import type { ModelRequest } from '../../core/request.ts'

/**
 * The fields of each format that bind what the model may write, or give it something to read or run. All others that
 * the neutral types lack are hints, such as `seed`, `user` and the penalties, which another format does without.
 */
const BINDING: Partial<Record<Format, readonly string[]>> = {
  'chat-completions': [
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
  messages: ['mcp_servers', 'container', 'inference_geo'],
  responses: ['prompt', 'conversation'],
}

/** SDKs and chat programs send `{}`, `[]` and `false` for what the user never set. */
const isSet = (value: unknown) =>
  isObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : Boolean(value)

/** A field that `format` has no place for and whose loss would change the answer, unless the operator drops it. */
export function bindingField(
  { extras }: ModelRequest,
  format: Format,
  dropped?: readonly string[],
): string | undefined {
  for (const from in extras) {
    if (from === format) continue
    const fields = extras[from as Format]
    const found = BINDING[from as Format]?.find((name) => isSet(fields?.[name]) && !dropped?.includes(name))
    if (found) return found
  }
  return undefined
}
