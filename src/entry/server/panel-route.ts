import { readdir, readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { DoornoteError } from '../../core/error.ts'
import { packageFile } from '../../runtime/package-files.ts'

const PAGE = 'index.html'

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
}

const SAFETY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  // `no-referrer` would make a browser send `Origin: null` on some requests, which the guard refuses.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'x-frame-options': 'DENY',
}

type Files = Map<string, { plain: Buffer; gzipped: Buffer }>

/** A request only picks from this list, so no path of a client's reaches the disk. */
async function readPanel(): Promise<Files> {
  const folder = packageFile('dist/web')
  const files: Files = new Map()
  try {
    for (const name of [PAGE, ...(await readdir(join(folder, 'assets'))).map((asset) => `assets/${asset}`)]) {
      const plain = await readFile(join(folder, name))
      files.set(name, { plain, gzipped: await promisify(gzip)(plain, { level: 9 }) })
    }
  } catch (cause) {
    throw new DoornoteError('not_found', 'The panel is not built. Run: npm run build', { cause })
  }
  return files
}

export function routePanel(app: FastifyInstance): void {
  let files: Promise<Files> | undefined

  async function send(name: string, { headers }: FastifyRequest, reply: FastifyReply) {
    files ??= readPanel().catch((error: unknown) => {
      files = undefined
      throw error
    })
    const file = (await files).get(name)
    if (!file) throw new DoornoteError('not_found', 'The panel has no such file. Load the page again.')
    const gzips = /\bgzip\b(?!\s*;\s*q=0(?![.\d]*[1-9]))/.test(headers['accept-encoding'] ?? '')
    reply.headers({
      ...SAFETY_HEADERS,
      ...(gzips && { 'content-encoding': 'gzip' }),
      'content-type': TYPES[extname(name)],
      // An asset's name holds its hash.
      'cache-control': name === PAGE ? 'no-cache' : 'public, max-age=31536000, immutable',
      vary: 'accept-encoding, origin',
    })
    return gzips ? file.gzipped : file.plain
  }

  const open = { config: { open: true } }
  app.get('/', open, (request, reply) => send(PAGE, request, reply))
  app.get<{ Params: { file: string } }>('/assets/:file', open, (request, reply) =>
    send(`assets/${request.params.file}`, request, reply),
  )
}
