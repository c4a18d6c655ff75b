import type { ModelRequest } from '../../../../core/request.ts'
import type { CalledFormat, Upstream } from '../../called-format.ts'
import { readJson, readStream } from '../../read-reply.ts'
import { brokenReply, connectionError } from '../../upstream-errors.ts'
import { type Dialect, dialectOf, dialectsAfter } from './dialect.ts'
import { EventStreamParser } from './event-stream.ts'
import { checkGrounding, explainGroundingRefusal } from './grounding-faults.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

export const callConverse: CalledFormat = {
  async call(request, upstream, sink, signal) {
    if (request.hosted) checkGrounding(request, upstream)
    try {
      const { reply, dialect } = await post(request, upstream, signal)
      const reader = new ReplyReader(request, dialect, upstream, sink)
      if (reply.header('content-type')?.includes('eventstream')) {
        const parser = new EventStreamParser((name, event) => reader.readEvent(name, event))
        await readStream(reply, (bytes) => {
          parser.feed(bytes)
          return sink.drained()
        })
        if (parser.isInsideFrame) throw brokenReply('ended inside a frame')
      } else reader.readWhole(await readJson(reply, signal))
      return reader.end()
    } catch (error) {
      throw connectionError(request.hosted ? explainGroundingRefusal(error) : error, signal)
    }
  },
}

/** Posts the request, and again while a refusal names something that can be said in another way. */
async function post(request: ModelRequest, upstream: Upstream, signal: AbortSignal) {
  const write = (dialect: Dialect) => {
    const body = writeRequest(request, dialect, upstream)
    const streams = request.stream && (dialect.streamsTools || !body.toolConfig)
    const path = `/model/${encodeURIComponent(upstream.model)}/${streams ? 'converse-stream' : 'converse'}`
    return { dialect, path, body, text: JSON.stringify(body) }
  }
  for (let attempt = write(dialectOf(upstream.model)); ; ) {
    const { dialect, path, body, text } = attempt
    try {
      return { dialect, reply: await upstream.post({ path, body, text, signal }) }
    } catch (error) {
      const mended = dialectsAfter(error, dialect)
        .map(write)
        .find((other) => other.text !== text || other.path !== path)
      if (!mended) throw error
      attempt = mended
    }
  }
}
