import type { Message, Opaque, Part, ReasoningPart } from '../../core/message.ts'
import { isMintedCallId } from '../../runtime/ids.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'

/** The fields of a client call that the next turn needs, and that its format cannot carry. */
interface StoredCall {
  modelId?: string
  opaque?: Opaque
  /** The reasoning just before the call, where the client was not shown it. */
  reasoning?: ReasoningPart[]
}

/** Stores each client call's signature under its id. With `hidesReasoning`, also the reasoning before it. */
export async function storeCalls(
  parts: readonly Part[],
  sessionStore: SessionStore,
  hidesReasoning = false,
): Promise<void> {
  const writes: Promise<void>[] = []
  let reasoning: ReasoningPart[] = []
  for (const part of parts) {
    if (part.type === 'reasoning' && part.opaque && hidesReasoning) reasoning.push(part)
    if (part.type === 'server_result') reasoning = []
    if (part.type !== 'tool_call' || (!part.opaque && reasoning.length === 0)) continue
    writes.push(
      sessionStore.set(part.id, { modelId: part.modelId, opaque: part.opaque, reasoning } satisfies StoredCall),
    )
    reasoning = []
  }
  await Promise.all(writes)
}

/** Restores, in place, what `storeCalls` stored. */
export async function restoreCalls(messages: readonly Message[], sessionStore: SessionStore): Promise<void> {
  const calls = messages.flatMap(({ role, parts }) =>
    role === 'assistant'
      ? parts.flatMap((part) => (part.type === 'tool_call' && isMintedCallId(part.id) ? [{ part, parts }] : []))
      : [],
  )
  if (calls.length === 0) return
  const stored = (await sessionStore.getMany(
    calls.map(({ part }) => part.id),
    { optional: true },
  )) as (StoredCall | undefined)[]
  calls.forEach(({ part, parts }, index) => {
    const { reasoning = [], ...hidden } = stored[index] ?? {}
    Object.assign(part, hidden)
    if (reasoning.length === 0) return
    const roundStart = parts.slice(0, parts.indexOf(part)).findLastIndex(({ type }) => type === 'server_result') + 1
    parts.splice(roundStart, 0, ...reasoning)
  })
}
