import type { TurnEvent } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import { estimateTokens } from '../../../../evidence/estimate-tokens.ts'

export function traceStep(event: TurnEvent): JsonObject | undefined {
  if (event.type === 'round_end') {
    const { inputTokens, outputTokens } = event.usage
    return {
      type: 'model',
      milliseconds: Math.round(event.milliseconds),
      input_tokens: inputTokens,
      output_tokens: outputTokens,
    }
  }
  if (event.type === 'server_call') {
    const { id, tool, input, made } = event.call
    return { type: 'call', id, tool, input, ran_by: made ? 'gateway' : 'provider' }
  }
  if (event.type !== 'server_result') return undefined
  const { result, report } = event
  return {
    type: 'result',
    id: result.callId,
    ...report,
    milliseconds: report && Math.round(report.milliseconds),
    text: result.text,
    tokens: result.text === undefined ? undefined : estimateTokens(result.text),
    error: result.error,
    sources: result.sources.map(({ number, url, title, date, retrievedAt, passages }) => ({
      number,
      url,
      title,
      date,
      retrieved_at: retrievedAt,
      passages: passages.map(({ text, context }) => ({ text, context })),
    })),
  }
}
