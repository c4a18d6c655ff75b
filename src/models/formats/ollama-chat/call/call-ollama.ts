import { DoornoteError } from '../../../../core/error.ts'
import { usageOf } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import { estimatePrompt } from '../../../../turn/context-budget.ts'
import type { CalledFormat } from '../../called-format.ts'
import { applyQuirks } from '../../chat-completions/call/quirks.ts'
import { ReplyReader } from '../../chat-completions/call/reply-reader.ts'
import { writeRequest } from '../../chat-completions/call/write-request.ts'
import { promptTooLong, unfinishedReply } from '../../upstream-errors.ts'
import { contextSizeFor, sizeHolding } from './context-size.ts'
import { readChunks } from './read-chunks.ts'
import { toNative } from './write-request.ts'

/** The base URL ends with the `/v1` of the compatible API. */
const path = '/../api/chat'
/** No tokenizer is this much better than the estimate, so the model is not loaded at its largest size to find out. */
const MAX_OVERESTIMATE = 2.5
/** Bounds the retries where Ollama does not tell the model's size. */
const MAX_UNDERESTIMATE = 4

export const callOllama: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const facts = await upstream.probe()
    const estimate = estimatePrompt(request.messages, request.tools)
    const largest = facts.size ?? sizeHolding(estimate * MAX_UNDERESTIMATE)
    if (estimate > largest * (facts.refusesOverflow ? MAX_OVERESTIMATE : 1))
      throw promptTooLong(estimate, largest, upstream)

    const body = applyQuirks(writeRequest(request, upstream), upstream.quirks)
    const reader = new ReplyReader(request, sink, upstream.issuer)
    async function send(size: number): Promise<void> {
      try {
        const encode = (configured: JsonObject) => toNative(configured, size, upstream)
        const reply = await upstream.post({ path, body, encode, signal })
        await readChunks(reply, (chunk) => reader.read(chunk), sink, signal)
      } catch (error) {
        if (!(error instanceof DoornoteError) || error.code !== 'context_overflow' || reader.hasChoice) throw error
        if (size >= largest) throw promptTooLong(Math.max(estimate, size + 1), size, upstream)
        await send(Math.min(largest, sizeHolding(size * 2)))
      }
    }
    await send(contextSizeFor(estimate, request.maxOutputTokens, facts))
    if (!reader.finishReason) throw unfinishedReply()
    return { stopReason: reader.end(), usage: reader.usage ?? usageOf() }
  },
}
