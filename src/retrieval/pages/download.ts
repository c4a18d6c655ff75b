import { STATUS_CODES } from 'node:http'
import { DoornoteError } from '../../core/error.ts'
import { type HttpReply, retryAfterSeconds } from '../../runtime/http-client.ts'
import { charsetOf, kindOf } from './content-kind.ts'
import type { CheckedUrl, GuardedClient } from './guarded-client.ts'
import { redirectOf } from './page-url.ts'
import { discardBody, joinBody, readBody } from './read-body.ts'
import { type Download, obstacleAt } from './read-content.ts'

const MB = 1024 * 1024
export const MAX_PAGE_BYTES = 10 * MB
export const MAX_PDF_BYTES = 32 * MB
const ACCEPT = 'text/markdown, text/html;q=0.9, */*;q=0.8'

const REFUSALS = new Map([
  [401, 'needs a login'],
  [402, 'is behind a paywall'],
  [403, 'is closed to this reader'],
  [451, 'is withheld for legal reasons'],
])

/** One request: a body to read, or the URL that it redirects to. */
export function download(network: GuardedClient, target: CheckedUrl, signal: AbortSignal) {
  const { url } = target
  return network.get(target, ACCEPT, signal, async (reply): Promise<URL | (Download & { cutBy?: string })> => {
    const challenged = reply.header('cf-mitigated') === 'challenge' || reply.header('x-amzn-waf-action')
    if (reply.status < 300 && !challenged) return receive(reply, url)
    discardBody(reply)
    if (challenged) throw obstacleAt(url.href, 'challenge')
    const redirect = redirectOf(reply, url)
    if (redirect) return redirect
    throw statusError(reply, url)
  })
}

function statusError(reply: HttpReply, url: URL): DoornoteError {
  const status = `HTTP ${reply.status} ${STATUS_CODES[reply.status] ?? ''}`.trim()
  const refusal = REFUSALS.get(reply.status)
  if (refusal) return new DoornoteError('page_blocked', `${url.href} ${refusal} (${status}). Use another source.`)
  const details = { retryAfterSeconds: retryAfterSeconds(reply) }
  return new DoornoteError('page_unreachable', `${url.href} answered ${status}.`, details)
}

async function receive(reply: HttpReply, url: URL): Promise<Download & { cutBy?: string }> {
  const contentType = reply.header('content-type') ?? ''
  const pdfTooLarge = () =>
    new DoornoteError('page_too_large', `${url.href} is a PDF of more than ${MAX_PDF_BYTES / MB} MB, the limit.`)
  const body = await readBody(reply, (first) => {
    if (kindOf(contentType, first, url) !== 'pdf') return MAX_PAGE_BYTES
    if (Number(reply.header('content-length')) > MAX_PDF_BYTES) throw pdfTooLarge()
    return MAX_PDF_BYTES
  })
  const bytes = await joinBody(body)
  // The first piece may have been too short to tell.
  const kind = kindOf(contentType, bytes, url)
  if (body.cut === 'limit' && kind === 'pdf') throw pdfTooLarge()
  const whole = { url: url.href, kind, charset: charsetOf(contentType), bytes }
  if (!body.cut) return whole
  const cutBy = body.cut === 'limit' ? `the limit of ${MAX_PAGE_BYTES / MB} MB a page` : "the site's reply broke off"
  return { ...whole, bytes: withoutHalfCharacter(bytes), cutBy }
}

/** A cut in the middle of a character would make the whole page look like something other than UTF-8. */
function withoutHalfCharacter(bytes: Buffer<ArrayBuffer>): Buffer<ArrayBuffer> {
  const lead = bytes.subarray(-3).findLastIndex((byte) => byte >= 0xc0)
  return lead < 0 ? bytes : bytes.subarray(0, lead - 3)
}
