import { DoornoteError, messageOf } from '../../core/error.ts'
import { isObject, type JsonObject, stringIn } from '../../core/json.ts'
import type { ForeignPart, Format } from '../../core/message.ts'

type ModelId = { provider: string; model: string }

const MAX_MESSAGE_LENGTH = 2000
const OVERFLOW =
  /context.length.exceeded|exceeds? the (available )?context|exceed_context_size|maximum (context|model) length|context (window|length|size) (of|is|has been|exceeded)|prompt is too long|input is too long|too many (input )?tokens|input token count.*exceeds|reduce the length of the messages|(greater|longer) than the (model's )?context length|context length of only/i
/** Ollama and vLLM say this when the model, or the way that it was started, cannot call tools. */
const NO_TOOLS = /not support tools|tool.call.parser|tools param requires|tool use.*not supported|support tool use/i

export function errorIn(body: unknown): JsonObject {
  const first: unknown = Array.isArray(body) ? body[0] : body
  if (!isObject(first)) return {}
  return isObject(first.error) ? first.error : first
}

/** An error that the upstream sent, with its status and message. The original `error` is kept as the cause. */
export function upstreamError(
  status: number,
  error: JsonObject,
  fallback: string,
  retryAfterSeconds?: number,
): DoornoteError {
  const detail = error.detail ?? error.message
  const message =
    stringIn(error.message) ??
    stringIn(error.Message) ??
    stringIn(error.error) ??
    stringIn(detail) ??
    (detail ? JSON.stringify(detail) : fallback)
  const wireCode = stringIn(error.code)
  const overflow = status !== 429 && OVERFLOW.test(`${wireCode} ${message}`)
  return new DoornoteError(overflow ? 'context_overflow' : 'upstream_refused', message.slice(0, MAX_MESSAGE_LENGTH), {
    status,
    wireCode,
    wireType: stringIn(error.type),
    param: stringIn(error.param),
    retryAfterSeconds,
    unsupported: !overflow && NO_TOOLS.test(message) ? 'tools' : undefined,
    cause: error,
  })
}

/** An error that arrived in the body or stream of a 200 reply. */
export function streamError(body: unknown, status?: number): DoornoteError {
  const error = errorIn(body)
  const code = Number(error.code ?? error.status)
  return upstreamError(status ?? (code >= 400 && code < 600 ? code : 502), error, 'The upstream reported an error.')
}

export function brokenReply(what: string, cause?: unknown): DoornoteError {
  return new DoornoteError('upstream_broken', `The upstream's reply ${what}.`, { cause })
}

export const unfinishedReply = () => brokenReply('ended before the answer was finished')

/** A failure of the connection, before or during the reply. An abort is returned unchanged. */
export function connectionError(error: unknown, signal: AbortSignal, origin?: string): unknown {
  if (signal.aborted) return signal.reason
  if (error instanceof DoornoteError) return error
  const code = isObject(error) ? stringIn(error.code) : undefined
  if (code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT') {
    return new DoornoteError('timeout', "The upstream went silent for longer than the model's timeout.", {
      cause: error,
    })
  }
  if (!origin) return brokenReply(`broke off (${messageOf(error)})`, error)
  const message = `The model's server at ${origin} cannot be reached (${code ?? messageOf(error)}). Check that it runs, and the model's base_url.`
  return new DoornoteError('upstream_unreachable', message, { cause: error })
}

export function cannotExpress(what: string, upstream: ModelId, param?: string): DoornoteError {
  return new DoornoteError('invalid_request', `${what} cannot be sent to ${upstream.provider}/${upstream.model}.`, {
    param,
  })
}

/** A part or tool that we do not translate can only go to an upstream of the format that it came in. */
export function foreignValue(part: ForeignPart, format: Format, upstream: ModelId): JsonObject {
  if (part.format !== format) throw cannotExpress(part.name, upstream)
  return part.value
}

/** A rule that the provider's own search would ignore. */
export function cannotEnforce(rule: string, upstream: ModelId): DoornoteError {
  return cannotExpress(`${rule} for the provider's search (set web_search: gateway to keep it)`, upstream)
}

/** For a server that would truncate the prompt, or whose refusal gives no figures. */
export function promptTooLong(
  tokens: number,
  size: number,
  upstream: ModelId,
  advice = 'Shorten it, or use a model with a larger context.',
): DoornoteError {
  const message = `The prompt has about ${tokens} tokens, and the context of ${upstream.provider}/${upstream.model} holds ${size}. ${advice}`
  return new DoornoteError('context_overflow', message)
}
