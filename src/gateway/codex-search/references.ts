import type { Source } from '../../core/source.ts'
import { createSemaphore } from '../../runtime/semaphore.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import type { ToolOutput } from '../../tools/server-tool.ts'

export const MAX_REFERENCES = 200
export const REFERENCE_SECONDS = 24 * 3600

export interface ReferenceList {
  calls: number
  references: { id: string; source: Source }[]
}

/** `kind` is set if the command ran a search or fetched a page. It is part of each source's id. */
export interface CommandResult extends ToolOutput {
  kind?: 'search' | 'view'
}

export async function loadReferences(sessionStore: SessionStore, conversation: string): Promise<ReferenceList> {
  const [shown] = await sessionStore.getMany([`references:${conversation}`])
  return (shown as ReferenceList | undefined) ?? { calls: 0, references: [] }
}

/** Makes the function that assigns the ids by which later calls refer to sources. */
export function referenceAdder() {
  // Codex sends calls in parallel. They are queued for each conversation, so that no id is assigned twice.
  const inTurn = createSemaphore({ maxRunning: 1, maxWaiting: Number.POSITIVE_INFINITY })
  return (sessionStore: SessionStore, conversation: string, outcomes: readonly CommandResult[]) =>
    inTurn(conversation, new AbortController().signal, async () => {
      const { calls, references } = await loadReferences(sessionStore, conversation)
      const found = outcomes.flatMap(({ kind, sources }) => sources.map((source) => ({ kind, source })))
      const added = found.map(({ kind, source }, index) => ({ id: `turn${calls}${kind}${index}`, source }))
      const shown: ReferenceList = { calls: calls + 1, references: [...references, ...added].slice(-MAX_REFERENCES) }
      await sessionStore.set(`references:${conversation}`, shown, REFERENCE_SECONDS)
      return new Map(added.map(({ id, source }) => [source, id]))
    })
}
