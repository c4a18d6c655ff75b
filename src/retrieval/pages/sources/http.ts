import { STATUS_CODES } from 'node:http'
import { DoornoteError } from '../../../core/error.ts'
import { type HttpReply, retryAfterSeconds } from '../../../runtime/http-client.ts'
import { detectKind, type FileKind, isBinary, READABLE_KINDS } from '../../readers/file-types.ts'
import { redirectOf } from '../page-url.ts'
import { discardBody, readBody } from '../read-body.ts'
import type { PageSourceFactory } from './page-source.ts'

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

const OBSTACLES = {
  challenge: 'shows a challenge page that checks for a human visitor',
  login: 'shows a login wall or paywall',
  consent: 'shows only a request to accept cookies',
}

/** Gets a page with one GET request, and runs no scripts. */
export const httpSource: PageSourceFactory = ({ client, readers }) => ({
  async load(checked, signal, ocr) {
    const file = await client.get(checked, ACCEPT, signal, (reply) => receive(reply, checked.url))
    if (file instanceof URL) return { type: 'redirect', url: file }
    const {
      sections,
      obstacle,
      plainText,
      markdownUrl: _,
      title = '',
      ...metadata
    } = await readers.read({ ...file, ocr: ocr && { maxPages: ocr.maxPages } }, signal, ocr?.onProgress)
    if (obstacle === 'script_shell') return { type: 'needs_javascript' }
    if (obstacle) throw blockedBy(obstacle, checked.url)
    const content = sections.flatMap(({ text }) => text || []).join('\n\n')
    return { type: 'content', content: { cutBy: file.cutBy, kind: file.kind, title, content, ...metadata } }
  },
})

function blockedBy(obstacle: keyof typeof OBSTACLES, url: URL): DoornoteError {
  return new DoornoteError(
    'page_blocked',
    `${url.href} ${OBSTACLES[obstacle]}, which is not bypassed. Use another source.`,
  )
}

/** The file in a reply, or the URL that it redirects to. */
async function receive(reply: HttpReply, url: URL) {
  const challenged = reply.header('cf-mitigated') === 'challenge' || reply.header('x-amzn-waf-action')
  if (reply.status < 300 && !challenged) return download(reply, url)
  discardBody(reply)
  if (challenged) throw blockedBy('challenge', url)
  const redirect = redirectOf(reply, url)
  if (redirect) return redirect
  throw statusError(reply, url)
}

function statusError(reply: HttpReply, url: URL): DoornoteError {
  const status = `HTTP ${reply.status} ${STATUS_CODES[reply.status] ?? ''}`.trim()
  const refusal = REFUSALS.get(reply.status)
  if (refusal) return new DoornoteError('page_blocked', `${url.href} ${refusal} (${status}). Use another source.`)
  const details = { retryAfterSeconds: retryAfterSeconds(reply) }
  return new DoornoteError('page_unreachable', `${url.href} answered ${status}.`, details)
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
  return { url: url.href, kind, charset, bytes: cut ? withoutHalfCharacter(bytes) : bytes, cutBy, ...PDF_LIMITS }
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
