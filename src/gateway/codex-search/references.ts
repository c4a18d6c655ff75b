import type { Source } from '../../core/source.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import type { ToolOutput } from '../../tools/server-tool.ts'

export const MAX_REFERENCES = 200
export const REFERENCE_SECONDS = 24 * 3600

/** The sources that one conversation has been shown, oldest first. */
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

/** Assigns the ids by which later calls refer to sources. */
export class References {
  /** Codex sends calls in parallel. They are queued for each conversation, so that no id is assigned twice. */
  readonly #last = new Map<string, Promise<unknown>>()

  async add(
    sessionStore: SessionStore,
    conversation: string,
    outcomes: readonly CommandResult[],
  ): Promise<Map<Source, string>> {
    const adding = (this.#last.get(conversation) ?? Promise.resolve()).then(async () => {
      const { calls, references } = await loadReferences(sessionStore, conversation)
      const found = outcomes.flatMap(({ kind, sources }) => sources.map((source) => ({ kind, source })))
      const added = found.map(({ kind, source }, index) => ({ id: `turn${calls}${kind}${index}`, source }))
      const shown: ReferenceList = { calls: calls + 1, references: [...references, ...added].slice(-MAX_REFERENCES) }
      await sessionStore.set(`references:${conversation}`, shown, REFERENCE_SECONDS)
      return new Map(added.map(({ id, source }) => [source, id]))
    })
    const settled = adding.catch(() => undefined)
    this.#last.set(conversation, settled)
    await settled
    if (this.#last.get(conversation) === settled) this.#last.delete(conversation)
    return adding
  }
}
