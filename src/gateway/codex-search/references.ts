import type { Source } from '../../core/source.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'

export const MAX_REFERENCES = 200
export const REFERENCE_SECONDS = 24 * 3600

/** What one conversation has been shown, oldest first. */
export interface Shown {
  calls: number
  references: { id: string; source: Source }[]
}

export interface Found {
  kind: 'search' | 'view'
  source: Source
}

export async function recallShown(sessionStore: SessionStore, conversation: string): Promise<Shown> {
  const [shown] = await sessionStore.getMany([`references:${conversation}`])
  return (shown as Shown | undefined) ?? { calls: 0, references: [] }
}

/** Hands out the ids that later calls name sources by. */
export class References {
  /** Codex sends calls in parallel. They take turns here, or two would hand out the same id. */
  readonly #last = new Map<string, Promise<unknown>>()

  async add(sessionStore: SessionStore, conversation: string, found: readonly Found[]): Promise<Map<Source, string>> {
    const adding = (this.#last.get(conversation) ?? Promise.resolve()).then(async () => {
      const { calls, references } = await recallShown(sessionStore, conversation)
      const added = found.map(({ kind, source }, index) => ({ id: `turn${calls}${kind}${index}`, source }))
      const shown: Shown = { calls: calls + 1, references: [...references, ...added].slice(-MAX_REFERENCES) }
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
