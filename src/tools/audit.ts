import { DoornoteError } from '../core/error.ts'
import type { ServerToolName } from '../core/tool.ts'
import { MAX_QUERY_CHARACTERS, type Privacy, queryPreparer } from '../retrieval/search/prepare-query.ts'
import type { Caller } from '../runtime/access/caller.ts'
import type { AuditFile } from '../runtime/audit-file.ts'

/** Text goes in only once it has passed the guard and masking, so a refusal does not copy what was refused. */
export interface AuditEntry {
  /** `provider_request` is a request in which the provider may search. */
  tool: ServerToolName | 'provider_request'
  query?: string | undefined
  engine?: string | undefined
  /** Every engine that was asked, whether or not it answered. */
  asked?: string[]
  collections?: readonly string[]
  urls: string[]
  cached?: boolean
}

export type Audit = ReturnType<typeof createAudit>

export function createAudit(file: AuditFile, privacy: Privacy, now: () => Date) {
  const prepare = queryPreparer({ ...privacy, mode: privacy.mode === 'off' ? 'off' : 'mask' })

  function record({ name: key, person, requestId }: Caller, entry: AuditEntry, outcome: string): void {
    file.write({ time: now().toISOString(), request_id: requestId, key, person, ...entry, outcome })
  }

  return {
    record,
    /** Records `entry` as it stands when `work` has ended. */
    async around<T>(caller: Caller, entry: AuditEntry, work: () => Promise<T>): Promise<T> {
      try {
        const result = await work()
        record(caller, entry, 'ok')
        return result
      } catch (error) {
        record(caller, entry, outcomeOf(error))
        throw error
      }
    },
    /** For text that the searcher has not masked. */
    mask(text: string): string | undefined {
      try {
        return prepare(text.slice(0, MAX_QUERY_CHARACTERS)).query
      } catch {
        return undefined
      }
    },
  }
}

/** An error's message may quote the query, so only its code is recorded. */
function outcomeOf(error: unknown): string {
  if (error instanceof DoornoteError) return error.code
  return error instanceof Error && error.name === 'AbortError' ? 'cancelled' : 'failed'
}

/** Without its user name, password and fragment, none of which is in a request's line. */
export function auditedUrl(url: string): string {
  const address = URL.parse(url)
  if (!address) return url
  return Object.assign(address, { username: '', password: '', hash: '' }).href
}
