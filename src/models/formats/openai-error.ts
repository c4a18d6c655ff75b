import type { DoornoteError, ErrorCode } from '../../core/error.ts'

const CODES: Partial<Record<ErrorCode, string | null>> = {
  unauthenticated: 'invalid_api_key',
  context_overflow: 'context_length_exceeded',
  rate_limited: 'rate_limit_exceeded',
  invalid_request: null,
  upstream_refused: null,
}

function typeOf(status: number): string {
  if (status === 429) return 'rate_limit_error'
  return status >= 500 ? 'server_error' : 'invalid_request_error'
}

/** The error shape of both OpenAI formats, and of our own routes. */
export function openAiErrorBody({ message, status, param, code, wireCode, wireType, masked }: DoornoteError) {
  const ownCode = code in CODES ? CODES[code] : code
  const error = { message, type: wireType ?? typeOf(status), param: param ?? null, code: wireCode ?? ownCode }
  // A refusal keeps the upstream's words and code, so nothing else tells it from one of ours.
  return { error: { ...error, ...(code === 'upstream_refused' && { upstream: true }), ...(masked && { masked }) } }
}
