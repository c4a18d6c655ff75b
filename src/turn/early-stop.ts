import { type EventSink, type RoundEnd, usageOf } from '../core/event.ts'
import type { ModelRequest } from '../core/request.ts'
import { estimateTokens } from '../evidence/estimate-tokens.ts'
import { estimatePrompt } from './context-budget.ts'
import type { Model } from './model.ts'

/** More than a model says before a call, or around a query. */
export const MAX_PREAMBLE_CHARACTERS = 400

/**
 * Calls the model for a tool call or a few words, and aborts if it writes a whole answer instead, which would be
 * discarded. Only a stream can be aborted early, and its usage is then estimated.
 */
export async function callWithEarlyStop(
  model: Model,
  write: () => ModelRequest,
  sink: EventSink,
  signal: AbortSignal,
): Promise<RoundEnd> {
  const stop = new AbortController()
  let sent: ModelRequest | undefined
  let mayStop = false
  let text = ''
  let reasoning = ''
  const writeStreamed = () => {
    const request = write()
    mayStop = request.stream || model.mayIgnoreInstructions === true
    sent = { ...request, stream: mayStop }
    return sent
  }
  const watching: EventSink = {
    emit(event) {
      if (stop.signal.aborted) return
      sink.emit(event)
      if (event.type === 'call_start') mayStop = false
      else if (event.type === 'reasoning') reasoning += event.text
      else if (event.type === 'text') text += event.text
      if (mayStop && text.length > MAX_PREAMBLE_CHARACTERS) stop.abort()
    },
    drained: () => sink.drained(),
  }
  // `AbortSignal.any` would leave a reference on `signal`, which may serve a whole connection.
  const abort = () => stop.abort(signal.reason)
  signal.throwIfAborted()
  signal.addEventListener('abort', abort)
  try {
    return await model.call(writeStreamed, watching, stop.signal)
  } catch (error) {
    if (signal.aborted || !stop.signal.aborted || !sent) throw error
    const inputTokens = estimatePrompt(sent.messages, sent.tools)
    return { stopReason: 'end', usage: usageOf({ inputTokens, outputTokens: estimateTokens(reasoning + text) }) }
  } finally {
    signal.removeEventListener('abort', abort)
  }
}
