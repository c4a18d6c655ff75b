import { DoornoteError } from '../../../../core/error.ts'
import { usageOf } from '../../../../core/event.ts'
import { isObject } from '../../../../core/json.ts'
import { estimateTokens } from '../../../../evidence/estimate-tokens.ts'
import { estimatePrompt } from '../../../../turn/context-budget.ts'
import type { CalledFormat } from '../../called-format.ts'
import { renamed } from '../../model-name.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, streamError } from '../../upstream-errors.ts'
import type { ChatReply } from '../wire.ts'
import { chunkParser } from './chunk-parser.ts'
import { passReply } from './pass-reply.ts'
import { postChat } from './post-chat.ts'
import { OWN_REPAIRS, oneSystemMessage, REPAIRS } from './quirks.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

/** Groq refuses a call that it could not parse, and hands over what the model wrote. That is a call leaked as text. */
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
      const reply = await postChat(
        upstream,
        { body: oneSystemMessage(writeRequest(request, upstream)), signal },
        OWN_REPAIRS,
      )
      if (isEventStream(reply)) {
        const parseChunk = chunkParser()
        let done = false
        const onEvent = (data: string, name: string | undefined) => {
          if (name === 'error') throw streamError(parseEvent(data))
          if (data === '[DONE]') done = true
          else reader.read(parseChunk(data))
        }
        await readEvents(reply, { onEvent, drained: () => sink.drained() }, signal)
        if (!reader.finishReason && !(done && reader.hasChoice))
          throw brokenReply('ended before the answer was finished')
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
    const reply = await postChat(
      upstream,
      { ...renamed(passthrough, upstream.model), signal: passthrough.signal },
      REPAIRS,
    )
    return passReply(reply, passthrough)
  },
}
