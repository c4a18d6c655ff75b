import { DoornoteError } from '../../../../core/error.ts'
import { sendAdapting } from '../../adapt-request.ts'
import type { CalledFormat } from '../../called-format.ts'
import { withUpstreamModel } from '../../model-name.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { API_VERSION, FORMAT } from '../wire.ts'
import { capabilitiesOf, outputLimitIn, reduceCapabilities } from './capabilities.ts'
import { passReply } from './pass-reply.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

const PATH = '/messages'

export const callMessages: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const headers = { ...request.headers?.[FORMAT], 'anthropic-version': API_VERSION }
    const assumed = capabilitiesOf(upstream.model)
    const { reply, attempt } = await sendAdapting(
      assumed,
      (supports) => upstream.post({ path: PATH, body: writeRequest(request, upstream, supports), headers, signal }),
      reduceCapabilities,
    )
    if (assumed.effort && !attempt.effort) upstream.noteDroppedEffort(request.reasoning?.effort ?? '')
    const reader = new ReplyReader(request, sink, upstream.issuer)
    if (isEventStream(reply)) {
      const onEvent = (data: string) => reader.read(parseEvent(data))
      await readEvents(reply, onEvent, sink, signal)
    } else reader.read(await readJson(reply, signal))
    return reader.end()
  },

  async pass(passthrough, upstream) {
    const outgoing = { path: PATH, headers: passthrough.headers, ...withUpstreamModel(passthrough, upstream.model) }
    // Claude Code sets max_tokens by the model's name, but the name may be an alias of a model with a lower limit.
    const reply = await upstream.post(outgoing).catch((error) => {
      const max_tokens = error instanceof DoornoteError && outputLimitIn(error)
      if (!max_tokens || passthrough.modelName === upstream.model) throw error
      return upstream.post({ ...outgoing, body: { ...outgoing.body, max_tokens }, bytes: undefined })
    })
    return passReply(reply, passthrough)
  },
}
