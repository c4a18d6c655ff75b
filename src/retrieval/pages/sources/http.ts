import { STATUS_CODES } from 'node:http'
import { DoornoteError } from '../../../core/error.ts'
import { type HttpReply, retryAfterSeconds } from '../../../runtime/http-client.ts'
import { detectKind, type FileKind, isBinary, READABLE_KINDS } from '../../readers/file-types.ts'
import type { Cookies } from '../cookies.ts'
import type { CheckedUrl, GuardedClient } from '../guarded-client.ts'
import { redirectOf } from '../page-url.ts'
import { discardBody, readBody } from '../read-body.ts'
import type { PageSourceFactory } from './page-source.ts'
import { blockedBy, readPage } from './read-page.ts'

const MB = 1024 * 1024
export const MAX_PAGE_BYTES = 10 * MB
export const MAX_BINARY_BYTES = 32 * MB
export const PDF_LIMITS = { maxPages: 500, maxCharacters: 5_000_000 }
const ACCEPT = 'text/markdown, text/html;q=0.9, */*;q=0.8'

const REFUSALS = new Map([
  [401, 'needs a login'],
  [402, 'is behind a paywall'],
  [403, 'is closed to this reader'],
  [451, 'is withheld for legal reasons'],
])

export type PageFile = Awaited<ReturnType<typeof download>>

/** Gets a page with one GET request, and runs no scripts. */
export const httpSource: PageSourceFactory = ({ client, readers }) => ({
  async load(checked, signal, { cookies, ocr }) {
    const { file, setCookies } = await requestFile(client, checked, cookies, signal)
    if (file instanceof URL) return { type: 'redirect', url: file, setCookies }
    return { ...(await readPage(readers, file, signal, ocr)), setCookies }
  },
})

/** The file at a URL, or the URL that it redirects to. */
export function requestFile(client: GuardedClient, checked: CheckedUrl, cookies: Cookies, signal: AbortSignal) {
  const headers = { accept: ACCEPT, cookie: cookies.headerFor(checked) }
  return client.request(checked, { headers }, signal, async (reply) => ({
    file: await receive(reply, checked.url),
    setCookies: [reply.headers['set-cookie'] ?? []].flat(),
  }))
}

export function refuseChallenge(reply: HttpReply, url: URL): void {
  if (reply.header('cf-mitigated') !== 'challenge' && !reply.header('x-amzn-waf-action')) return
  discardBody(reply)
  throw blockedBy('challenge', url.href)
}

async function receive(reply: HttpReply, url: URL): Promise<PageFile | URL> {
  refuseChallenge(reply, url)
  if (reply.status < 300) return download(reply, url)
  discardBody(reply)
  const redirect = redirectOf(reply, url)
  if (redirect) return redirect
  throw statusError(reply.status, url, retryAfterSeconds(reply))
}

export function statusError(code: number, url: URL, retryAfterSeconds?: number): DoornoteError {
  const status = `HTTP ${code} ${STATUS_CODES[code] ?? ''}`.trim()
  const refusal = REFUSALS.get(code)
  if (refusal) return new DoornoteError('page_blocked', `${url.href} ${refusal} (${status}). Use another source.`)
  return new DoornoteError('page_unreachable', `${url.href} answered ${status}.`, { retryAfterSeconds })
}

async function download(reply: HttpReply, url: URL) {
  const contentType = reply.header('content-type') ?? ''
  // A download script has the file's name in this header, and not in its URL.
  const extension = /filename[^;]*(\.\w+)"?\s*(;|$)/i.exec(reply.header('content-disposition') ?? '')?.[1]
  const name = extension ? `file${extension}` : url.pathname
  const tooLarge = () =>
    new DoornoteError('page_too_large', `${url.href} is a file of more than ${MAX_BINARY_BYTES / MB} MB, the limit.`)
  const { bytes, cut } = await readBody(reply, (first) => {
    const kind = kindOf(contentType, first, url, name)
    if (!isBinary(kind)) return MAX_PAGE_BYTES
    if (Number(reply.header('content-length')) > MAX_BINARY_BYTES) throw tooLarge()
    return MAX_BINARY_BYTES
  })
  // The first chunk may have been too short to detect the kind.
  const kind = kindOf(contentType, bytes, url, name)
  if (cut === 'limit' && isBinary(kind)) throw tooLarge()
  const charset = /;\s*charset\s*=\s*["']?([^\s;,"']+)/i.exec(contentType)?.[1]
  const cutBy =
    cut && (cut === 'limit' ? `the limit of ${MAX_PAGE_BYTES / MB} MB a page` : "the site's reply broke off")
  return {
    url: url.href,
    kind,
    isLabelledHtml: /html/i.test(contentType),
    charset,
    bytes: cut ? withoutHalfCharacter(bytes) : bytes,
    cutBy,
    ...PDF_LIMITS,
  }
}

function kindOf(contentType: string, bytes: Buffer, url: URL, name: string): FileKind {
  const mediaType = contentType.split(/[;,]/, 1)[0]?.trim().toLowerCase() ?? ''
  const kind = detectKind(bytes, name, mediaType)
  if (kind) return kind
  throw new DoornoteError(
    'unsupported_content_type',
    `${url.href} is ${mediaType || 'binary data'}. Only JSON, ${READABLE_KINDS} are read.`,
  )
}

/** A cut in the middle of a character would make the whole page look like something other than UTF-8. */
function withoutHalfCharacter(bytes: Buffer): Buffer {
  const lead = bytes.subarray(-3).findLastIndex((byte) => byte >= 0xc0)
  return lead < 0 ? bytes : bytes.subarray(0, lead - 3)
}
