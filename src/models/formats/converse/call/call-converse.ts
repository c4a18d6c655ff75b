import type { ModelRequest } from '../../../../core/request.ts'
import { sendAdapting } from '../../adapt-request.ts'
import type { CalledFormat, Upstream } from '../../called-format.ts'
import { readJson, readStream } from '../../read-reply.ts'
import { brokenReply, connectionError } from '../../upstream-errors.ts'
import { type ConverseCapabilities, capabilitiesOf, reduceCapabilities } from './capabilities.ts'
import { EventStreamParser } from './event-stream.ts'
import { checkGrounding, explainGroundingError } from './grounding-errors.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

export const callConverse: CalledFormat = {
  async call(request, upstream, sink, signal) {
    if (request.hosted) checkGrounding(request, upstream)
    try {
      const { reply, attempt } = await post(request, upstream, signal)
      const effort = request.reasoning?.effort
      const sent = JSON.stringify([attempt.body.additionalModelRequestFields, attempt.body.outputConfig])
      if (effort && effort !== 'none' && !/effort|thinking/i.test(sent)) upstream.noteDroppedEffort(effort)
      const reader = new ReplyReader(request, attempt.supports, upstream, sink)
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
      throw connectionError(request.hosted ? explainGroundingError(error) : error, signal)
    }
  },
}

/** Posts the request, and retries while an error names a feature that the request can do without. */
function post(request: ModelRequest, upstream: Upstream, signal: AbortSignal) {
  const write = (supports: ConverseCapabilities) => {
    const body = writeRequest(request, supports, upstream)
    const streams = request.stream && (supports.streamsTools || !body.toolConfig)
    const path = `/model/${encodeURIComponent(upstream.model)}/${streams ? 'converse-stream' : 'converse'}`
    return { supports, path, body, text: JSON.stringify(body) }
  }
  return sendAdapting(
    write(capabilitiesOf(upstream.model)),
    ({ path, body, text }) => upstream.post({ path, body, bytes: Buffer.from(text), signal }),
    ({ supports, path, text }, error) =>
      reduceCapabilities(supports, error)
        .map(write)
        .find((next) => next.text !== text || next.path !== path),
  )
}
