import type { TurnRequest } from '../core/request.ts'
import type { InboundRequest } from './answer-request.ts'
import { EarlierTurns } from './earlier-turns.ts'
import type { Plan } from './plan-turn.ts'

/** The start of a citation, `([host](url))`. A request without one is neither converted nor looked up. */
const CITATION = /\(\[[^[\]]{1,1200}\]\(/

/** The pattern's own characters are ASCII, so the bytes need no decoding. */
const hasCitation = (bytes: Buffer | undefined) => bytes?.includes('](') && CITATION.test(bytes.toString('latin1'))

/**
 * Restores the earlier turns' sources in a request that declares no tool of ours, and says whether there were any.
 * They never go beside a provider's own search.
 */
export async function restoreWithoutSearch(
  { serverTools, hosted, hasVendorSearch }: Plan,
  read: () => Promise<TurnRequest>,
  { http, caller, bytes }: InboundRequest,
): Promise<boolean> {
  const { search, fetch, collections } = serverTools
  if (search || fetch || collections?.length || hosted || hasVendorSearch || !hasCitation(bytes)) return false
  // A request that cannot be converted may still pass through.
  const request = await read().catch(() => undefined)
  if (!request) return false
  const given = request.messages
  request.messages = await new EarlierTurns(given, http.sessionStore(request.store)).restore(caller)
  return request.messages.some((message, at) => message !== given[at])
}
