import { type EventSink, type RoundEnd, usageOf } from '../core/event.ts'
import type { ModelRequest } from '../core/request.ts'
import { estimateTokens } from '../evidence/estimate-tokens.ts'
import { estimatePrompt } from './context-budget.ts'
import type { Model } from './model.ts'

/** More than a model says before a call, or around a query. */
export const MAX_ASIDE_CHARACTERS = 400

/**
 * Calls the model for a tool call or a few words, and hangs up once it is writing a whole answer instead, which no one
 * would read. Only a stream can be cut, and the usage of one that is cut is estimated.
 */
export async function callCutShort(
  model: Model,
  write: () => ModelRequest,
  sink: EventSink,
  signal: AbortSignal,
): Promise<RoundEnd> {
  const enough = new AbortController()
  let sent: ModelRequest | undefined
  let mayCut = false
  let text = ''
  let reasoning = ''
  const writeToCut = () => {
    const request = write()
    mayCut = request.stream || model.rambles === true
    sent = { ...request, stream: mayCut }
    return sent
  }
  const watching: EventSink = {
    emit(event) {
      if (enough.signal.aborted) return
      sink.emit(event)
      if (event.type === 'call_start') mayCut = false
      else if (event.type === 'reasoning') reasoning += event.text
      else if (event.type === 'text') text += event.text
      if (mayCut && text.length > MAX_ASIDE_CHARACTERS) enough.abort()
    },
    drained: () => sink.drained(),
  }
  try {
    return await model.call(writeToCut, watching, AbortSignal.any([signal, enough.signal]))
  } catch (error) {
    if (signal.aborted || !enough.signal.aborted || !sent) throw error
    const inputTokens = estimatePrompt(sent.messages, sent.tools)
    return { stopReason: 'end', usage: usageOf({ inputTokens, outputTokens: estimateTokens(reasoning + text) }) }
  }
}
