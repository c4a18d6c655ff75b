/** Each cause of failure, with the HTTP status that it has by default. */
const STATUS = {
  invalid_request: 400,
  invalid_config: 500,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  model_not_found: 404,
  request_too_large: 413,
  rate_limited: 429,
  budget_exceeded: 429,
  overloaded: 503,
  store_unavailable: 503,
  timeout: 504,
  internal: 500,

  upstream_refused: 502,
  upstream_unreachable: 502,
  upstream_broken: 502,
  context_overflow: 400,

  invalid_tool_input: 400,
  max_uses_exceeded: 429,
  query_too_long: 400,
  query_refused: 400,
  search_failed: 502,

  invalid_url: 400,
  url_too_long: 400,
  url_not_in_context: 403,
  domain_blocked: 403,
  address_blocked: 403,
  robots_disallowed: 403,
  /** A challenge page, a login wall or a paywall. */
  page_blocked: 403,
  /** DNS, TLS, an HTTP error status, too many redirects or the deadline. */
  page_unreachable: 424,
  /** A script shell, a scan, or bytes in no known encoding. */
  page_unreadable: 422,
  page_too_large: 413,
  unsupported_content_type: 415,
} as const

export type ErrorCode = keyof typeof STATUS

export interface ErrorDetails {
  /** Replaces the code's own status, as when an upstream's refusal is passed on. */
  status?: number
  /** The request field that caused the error. */
  param?: string
  retryAfterSeconds?: number
  /** The machine-readable code that the wire format or the upstream has for this error. */
  wireCode?: string
  /** An upstream's own `type` for its refusal. */
  wireType?: string
  /** What the upstream said that the model cannot do. */
  unsupported?: 'tools'
  cause?: unknown
}

/** Every failure that Doornote reports. `code` names the cause, and the message says what to do about it. */
export class DoornoteError extends Error {
  override readonly name = 'DoornoteError'
  readonly code: ErrorCode
  readonly status: number
  readonly param: string | undefined
  readonly retryAfterSeconds: number | undefined
  readonly wireCode: string | undefined
  readonly wireType: string | undefined
  readonly unsupported: 'tools' | undefined
  /** Of a search that failed: the kinds of personal data that were masked before its query left. */
  masked: string[] | undefined

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause })
    this.code = code
    this.status = details.status ?? STATUS[code]
    this.param = details.param
    this.retryAfterSeconds = details.retryAfterSeconds
    this.wireCode = details.wireCode
    this.wireType = details.wireType
    this.unsupported = details.unsupported
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Any other error is an internal one, whose message is not shown to the client. */
export function asDoornoteError(error: unknown): DoornoteError {
  if (error instanceof DoornoteError) return error
  if (error instanceof RangeError && error.message.includes('call stack')) {
    return new DoornoteError('invalid_request', 'The request is nested too deeply.')
  }
  return new DoornoteError('internal', 'Doornote failed. The log has the details, under the id of this request.', {
    cause: error,
  })
}
