import type { DoornoteError } from '../../../../core/error.ts'
import type { ChunkSink, ReplyChannel } from '../../served-format.ts'
import { errorBody } from '../error-body.ts'

export interface ChunkStream extends ChunkSink {
  keepAlive(): void
  fail(error: DoornoteError): void
}

/** With `alt=sse`. */
export function eventStream(channel: ReplyChannel): ChunkStream {
  return {
    send: (json) => channel.write(`data: ${json}\n\n`),
    end() {},
    // Gemini CLI stops reading at a comment, and Python's SDK fails on one. All skip blank lines.
    keepAlive: () => channel.write('\n\n'),
    fail(error) {
      const json = JSON.stringify(errorBody(error))
      // Gemini CLI takes the event for an empty chunk, and fails only on the bare JSON that Google sends.
      channel.write(`data: ${json}\n\n${json}\n`)
    },
  }
}

/** Without `alt=sse`, the chunks are the items of one JSON array. */
export function arrayStream(channel: ReplyChannel): ChunkStream {
  const write = (text: string) => channel.write(text, 'application/json')
  let separator = '['
  function send(json: string) {
    write(separator + json)
    separator = ',\r\n'
  }
  const end = () => write(']')
  return {
    send,
    end,
    keepAlive: () => write('\n'),
    fail(error) {
      send(JSON.stringify(errorBody(error)))
      end()
    },
  }
}
