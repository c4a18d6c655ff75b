import type { Transform } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { DoornoteError, messageOf } from '../../core/error.ts'
import type { HttpReply } from '../../runtime/http-client.ts'

export interface Body {
  pieces: Buffer[]
  /** There was more than the limit, or the compressed stream lacks its end. */
  cut: false | 'limit' | 'unfinished'
}

const FULL = new Error('the body has reached its limit')
const UNFINISHED = new Error('the compressed stream lacks its end')
const MAX_DISCARDED_BYTES = 64 * 1024
const BYTES_COPIED_A_TURN = 1024 * 1024
const chunkSize = 64 * 1024

const unzip = () => createUnzip({ chunkSize })
const unbrotli = () => createBrotliDecompress({ chunkSize })
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', unbrotli],
])

/** The decompressed body, up to a limit that is chosen from its first piece. Past the limit the socket is closed. */
export async function readBody(reply: HttpReply, limitFor: (first: Buffer) => number): Promise<Body> {
  const pieces: Buffer[] = []
  let room: number | undefined
  const take = (piece: Buffer) => {
    room ??= limitFor(piece)
    pieces.push(piece.subarray(0, room))
    room -= piece.length
    if (room < 0) throw FULL
  }
  const decompressor = decompressorFor(reply.header('content-encoding')?.trim().toLowerCase() ?? '')
  try {
    await (decompressor ? decompress(reply, decompressor, take) : reply.each(take))
    return { pieces, cut: false }
  } catch (error) {
    if (error === FULL) return { pieces, cut: 'limit' }
    if (error === UNFINISHED) return { pieces, cut: 'unfinished' }
    throw error
  } finally {
    decompressor?.destroy()
  }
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

function decompress(reply: HttpReply, decompressor: Transform, take: (piece: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    decompressor.on('end', resolve)
    decompressor.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'Z_BUF_ERROR') return reject(UNFINISHED)
      reject(new DoornoteError('page_unreadable', `The site's compressed reply is damaged (${messageOf(error)}).`))
    })
    decompressor.on('data', (piece: Buffer) => {
      try {
        take(piece)
      } catch (error) {
        reject(error)
        decompressor.destroy()
      }
    })
    reply
      .each((piece) => new Promise((written) => decompressor.write(piece, () => written())))
      .then(() => decompressor.end(), reject)
  })
}

/** Reads a short body to its end, so that its socket can be used again. */
export function discardBody(reply: HttpReply): void {
  reply.text(MAX_DISCARDED_BYTES).catch(() => {})
}

/** The body in memory of its own, which can move to a worker. `Buffer.concat` may use the pool that all buffers share. */
export async function joinBody({ pieces }: Body): Promise<Buffer<ArrayBuffer>> {
  const bytes = Buffer.allocUnsafeSlow(pieces.reduce((size, piece) => size + piece.length, 0))
  let at = 0
  let pausedAt = 0
  for (const piece of pieces) {
    at += piece.copy(bytes, at)
    if (at - pausedAt < BYTES_COPIED_A_TURN) continue
    // Writing to fresh memory is slow enough that a few large bodies at once would hold up other clients.
    pausedAt = at
    await nextTurn()
  }
  return bytes
}
