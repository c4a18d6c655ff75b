import { DoornoteError } from '../../../../core/error.ts'
import { type JsonObject, objectIn, objectsIn } from '../../../../core/json.ts'
import { sendAdapting } from '../../adapt-request.ts'
import type { CalledFormat, Upstream, UpstreamRequest } from '../../called-format.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { upstreamError } from '../../upstream-errors.ts'
import { RETRY_INFO } from '../error-body.ts'
import { withUsualFields } from './generation-config.ts'
import { passReply } from './pass-reply.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

const PENALTIES = ['presence_penalty', 'frequency_penalty']

/** Google gives the wait in the body of a 429, and sends no `Retry-After`. */
function withRetryDelay(error: unknown): never {
  if (!(error instanceof DoornoteError) || error.code !== 'upstream_refused') throw error
  const cause = objectIn(error.cause)
  const info = objectsIn(cause.details).find((detail) => detail['@type'] === RETRY_INFO)
  const seconds = Number.parseFloat(String(info?.retryDelay))
  throw seconds >= 0 ? upstreamError(error.status, cause, error.message, seconds) : error
}

function post(upstream: Upstream, stream: boolean, outgoing: Omit<UpstreamRequest, 'path'>) {
  const model = encodeURIComponent(upstream.model.replace(/^models\//, ''))
  const path = `/models/${model}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`
  return upstream.post({ path, ...outgoing }).catch(withRetryDelay)
}

const encoder =
  ({ model, dropped = [] }: Upstream, refused: readonly string[] = []) =>
  (body: JsonObject) =>
    withUsualFields(body, model, [...dropped, ...refused])

export const callGemini: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const body = writeRequest(request, upstream)
    const { reply } = await sendAdapting<readonly string[]>(
      [],
      (refused) => post(upstream, request.stream, { body, encode: encoder(upstream, refused), signal }),
      (refused, { message }) =>
        refused !== PENALTIES && /penalty is not enabled/i.test(message) ? PENALTIES : undefined,
    )
    const reader = new ReplyReader(request, sink, upstream.issuer)
    if (isEventStream(reply)) await readEvents(reply, (data) => reader.read(parseEvent(data), false), sink, signal)
    else reader.read(await readJson(reply, signal), true)
    return reader.end()
  },

  async pass(passthrough, upstream) {
    const { chunks, signal } = passthrough
    // The URL names the model. Google refuses a body that names another.
    const { model, ...body } = passthrough.body
    const bytes = model === undefined ? passthrough.bytes : undefined
    const reply = await post(upstream, chunks !== undefined, { body, bytes, encode: encoder(upstream), signal })
    return passReply(reply, passthrough)
  },
}
