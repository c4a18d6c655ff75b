import type { Message, Opaque, Part, ReasoningPart } from '../../core/message.ts'
import { isMintedCallId } from '../../runtime/ids.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'

/** What a client's call must get back in the next turn, though its format has no place for it. */
interface KeptCall {
  modelId?: string
  opaque?: Opaque
  /** The reasoning just before the call, where the client was not shown it. */
  reasoning?: ReasoningPart[]
}

/** Keeps each client call's signature under its id. With `hidesReasoning`, the reasoning that led to it is kept too. */
export async function keepCalls(
  parts: readonly Part[],
  sessionStore: SessionStore,
  hidesReasoning = false,
): Promise<void> {
  const keeping: Promise<void>[] = []
  let reasoning: ReasoningPart[] = []
  for (const part of parts) {
    if (part.type === 'reasoning' && part.opaque && hidesReasoning) reasoning.push(part)
    if (part.type === 'server_result') reasoning = []
    if (part.type !== 'tool_call' || (!part.opaque && reasoning.length === 0)) continue
    keeping.push(
      sessionStore.set(part.id, { modelId: part.modelId, opaque: part.opaque, reasoning } satisfies KeptCall),
    )
    reasoning = []
  }
  await Promise.all(keeping)
}

/** Puts back, in place, what `keepCalls` kept. */
export async function restoreCalls(messages: readonly Message[], sessionStore: SessionStore): Promise<void> {
  const calls = messages.flatMap(({ role, parts }) =>
    role === 'assistant'
      ? parts.flatMap((part) => (part.type === 'tool_call' && isMintedCallId(part.id) ? [{ part, parts }] : []))
      : [],
  )
  if (calls.length === 0) return
  const kept = (await sessionStore.getMany(
    calls.map(({ part }) => part.id),
    { optional: true },
  )) as (KeptCall | undefined)[]
  calls.forEach(({ part, parts }, index) => {
    const { reasoning = [], ...hidden } = kept[index] ?? {}
    Object.assign(part, hidden)
    if (reasoning.length === 0) return
    const roundStart = parts.slice(0, parts.indexOf(part)).findLastIndex(({ type }) => type === 'server_result') + 1
    parts.splice(roundStart, 0, ...reasoning)
  })
}
