import type { Transform } from 'node:stream'
import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { DoornoteError, messageOf } from '../../core/error.ts'
import type { HttpReply } from '../../runtime/http-client.ts'

const FULL = new Error('the body has reached its limit')
const UNFINISHED = new Error('the compressed stream lacks its end')
const MAX_DISCARDED_BYTES = 64 * 1024
const BYTES_PER_YIELD = 1024 * 1024
const chunkSize = 64 * 1024

const unzip = () => createUnzip({ chunkSize })
const unbrotli = () => createBrotliDecompress({ chunkSize })
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', unbrotli],
])

/**
 * The decompressed body, up to a limit that is chosen from its first chunk. Past the limit the socket is closed.
 * `cut` is set if there was more than the limit, or the compressed stream lacks its end.
 */
export async function readBody(reply: HttpReply, limitFor: (first: Buffer) => number) {
  const chunks: Buffer[] = []
  let remaining: number | undefined
  let cut: 'limit' | 'unfinished' | undefined
  const take = (chunk: Buffer) => {
    remaining ??= limitFor(chunk)
    chunks.push(chunk.subarray(0, remaining))
    remaining -= chunk.length
    if (remaining < 0) throw FULL
  }
  const decompressor = decompressorFor(reply.header('content-encoding')?.trim().toLowerCase() ?? '')
  try {
    await (decompressor ? decompress(reply, decompressor, take) : reply.each(take))
  } catch (error) {
    if (error !== FULL && error !== UNFINISHED) throw error
    cut = error === FULL ? 'limit' : 'unfinished'
  } finally {
    decompressor?.destroy()
  }
  return { bytes: await concat(chunks), cut }
}

function decompressorFor(encoding: string): Transform | undefined {
  const create = DECOMPRESSORS.get(encoding)
  // Some servers put a charset or "none" here, and send plain bytes.
  if (create || !/gzip|br|deflate|zstd|compress/.test(encoding)) return create?.()
  throw new DoornoteError(
    'page_unreadable',
    `The site compressed its reply with "${encoding}", which is not supported.`,
  )
}

function decompress(reply: HttpReply, decompressor: Transform, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    decompressor.on('end', resolve)
    decompressor.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'Z_BUF_ERROR') return reject(UNFINISHED)
      reject(new DoornoteError('page_unreadable', `The site's compressed reply is damaged (${messageOf(error)}).`))
    })
    decompressor.on('data', (chunk: Buffer) => {
      try {
        take(chunk)
      } catch (error) {
        reject(error)
        decompressor.destroy()
      }
    })
    reply
      .each((chunk) => new Promise((written) => decompressor.write(chunk, () => written())))
      .then(() => decompressor.end(), reject)
  })
}

/** Reads a short body to its end, so that its socket can be used again. */
export function discardBody(reply: HttpReply): void {
  reply.text(MAX_DISCARDED_BYTES).catch(() => {})
}

/** Like `Buffer.concat`, but it yields to the event loop. */
async function concat(chunks: Buffer[]): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(chunks.reduce((size, chunk) => size + chunk.length, 0))
  let at = 0
  let pausedAt = 0
  for (const chunk of chunks) {
    at += chunk.copy(bytes, at)
    if (at - pausedAt < BYTES_PER_YIELD) continue
    // Writing to fresh memory is slow enough that a few large bodies at once would hold up other clients.
    pausedAt = at
    await yieldToEventLoop()
  }
  return bytes
}
