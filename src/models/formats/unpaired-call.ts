import type { Message } from '../../core/message.ts'

/**
 * A client's call with no result, or a result with no call. The makers refuse both; other upstreams take them, or name
 * them in terms that the client never used.
 */
export function unpairedIn(messages: readonly Message[]): { id: string; lacks: 'call' | 'result' } | undefined {
  const answered = new Map<string, boolean>()
  for (const { parts } of messages) {
    for (const part of parts) {
      if (part.type === 'tool_call') answered.set(part.id, false)
      if (part.type !== 'tool_result') continue
      if (!answered.has(part.callId)) return { id: part.callId, lacks: 'call' }
      answered.set(part.callId, true)
    }
  }
  for (const [id, done] of answered) if (!done) return { id, lacks: 'result' }
  return undefined
}
