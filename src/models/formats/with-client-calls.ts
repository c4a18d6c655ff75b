import type { Part, ToolCallPart } from '../../core/message.ts'

/** A stored turn with the calls that the client sent back. Its version wins, since it may have dropped or edited one. */
export function withClientCalls(turn: readonly Part[], calls: readonly ToolCallPart[]): Part[] {
  const parts = turn.flatMap((part): Part[] => {
    if (part.type !== 'tool_call') return [part]
    const call = calls.find(({ id }) => id === part.id)
    return call ? [{ ...part, name: call.name, arguments: call.arguments }] : []
  })
  const added = calls.filter(({ id }) => !turn.some((part) => part.type === 'tool_call' && part.id === id))
  return [...parts, ...added]
}
