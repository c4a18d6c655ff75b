import type { DoornoteError } from '../../../core/error.ts'
import { openAiErrorBody } from '../openai-error.ts'

export function failedState(failure: DoornoteError) {
  const { code, message } = openAiErrorBody(failure).error
  const usual =
    failure.status === 429 ? 'rate_limit_exceeded' : failure.status < 500 ? 'invalid_prompt' : 'server_error'
  return { status: 'failed', store: false, error: { code: code ?? usual, message } }
}
