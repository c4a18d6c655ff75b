import { DoornoteError } from '../../../../core/error.ts'
import { usageOf } from '../../../../core/event.ts'
import { isObject } from '../../../../core/json.ts'
import { estimateTokens } from '../../../../evidence/estimate-tokens.ts'
import { estimatePrompt } from '../../../../turn/context-budget.ts'
import { applyWorkaround, sendAdapting, type Workaround } from '../../adapt-request.ts'
import type { CalledFormat, Upstream, UpstreamRequest } from '../../called-format.ts'
import { withUpstreamModel } from '../../model-name.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, streamError, unfinishedReply } from '../../upstream-errors.ts'
import type { ChatReply } from '../wire.ts'
import { createChunkParser } from './chunk-parser.ts'
import { passReply } from './pass-reply.ts'
import { applyQuirks, oneSystemMessage, PASSTHROUGH_WORKAROUNDS, WORKAROUNDS } from './quirks.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

/** Posts a request with the provider's known quirks, and retries if the error has a workaround. */
async function post(
  upstream: Upstream,
  { body, bytes, signal }: Omit<UpstreamRequest, 'path'>,
  workarounds: readonly Workaround[],
) {
  const { reply } = await sendAdapting(
    applyQuirks(body, upstream.quirks),
    (next) =>
      upstream.post({ path: '/chat/completions', body: next, bytes: next === body ? bytes : undefined, signal }),
    (sent, error) => applyWorkaround(sent, error.message, workarounds),
  )
  return reply
}

/** Groq rejects a tool call that it could not parse, and returns the model's text. The call is recovered from that. */
function failedGeneration(error: unknown): ChatReply | undefined {
  const content = error instanceof DoornoteError && isObject(error.cause) && error.cause.failed_generation
  return typeof content === 'string' && content
    ? { choices: [{ message: { content }, finish_reason: 'stop' }] }
    : undefined
}

export const callChat: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const reader = new ReplyReader(request, sink, upstream.issuer)
    try {
      const body = oneSystemMessage(writeRequest(request, upstream))
      const reply = await post(upstream, { body, signal }, WORKAROUNDS)
      if (isEventStream(reply)) {
        let done = false
        const parseChunk = createChunkParser()
        const onEvent = (data: string, name: string | undefined) => {
          if (name === 'error') throw streamError(parseEvent(data))
          if (data === '[DONE]') done = true
          else reader.read(parseChunk(data))
        }
        await readEvents(reply, onEvent, sink, signal)
        if (!reader.finishReason && !(done && reader.hasChoice)) throw unfinishedReply()
      } else {
        reader.read(await readJson(reply, signal))
        if (!reader.hasChoice) throw brokenReply('has no choices')
      }
    } catch (error) {
      const written = failedGeneration(error)
      if (!written) throw error
      reader.read(written)
    }
    const stopReason = reader.end()
    const usage =
      reader.usage ??
      usageOf({
        inputTokens: estimatePrompt(request.messages, request.tools),
        outputTokens: estimateTokens(reader.written),
      })
    return { stopReason, usage }
  },

  async pass(passthrough, upstream) {
    const outgoing = withUpstreamModel(passthrough, upstream.model)
    return passReply(await post(upstream, outgoing, PASSTHROUGH_WORKAROUNDS), passthrough)
  },
}
