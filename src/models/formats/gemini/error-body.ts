import type { DoornoteError } from '../../../core/error.ts'

export const RETRY_INFO = 'type.googleapis.com/google.rpc.RetryInfo'

const STATUS_NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
  529: 'UNAVAILABLE',
}

export function errorBody({ status: code, message, retryAfterSeconds: seconds }: DoornoteError) {
  const status = STATUS_NAMES[code] ?? (code < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL')
  const details = seconds === undefined ? undefined : [{ '@type': RETRY_INFO, retryDelay: `${Math.ceil(seconds)}s` }]
  return { error: { code, message, status, details } }
}
