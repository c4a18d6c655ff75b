import { DoornoteError } from '../../../conversation/error.ts'
import type { HttpReply } from '../../../platform/http-client.ts'
import type { Posting, Upstream } from '../../called-format.ts'
import { applyQuirks, type Repair, repaired } from './quirks.ts'

/** Posts a request in the provider's dialect, and again where its refusal says how to mend it. */
export async function postChat(
  upstream: Upstream,
  posting: Omit<Posting, 'path'>,
  repairs: readonly Repair[],
): Promise<HttpReply> {
  let body = applyQuirks(posting.body, upstream.quirks)
  for (;;) {
    try {
      const text = body === posting.body ? posting.text : undefined
      return await upstream.post({ path: '/chat/completions', body, text, signal: posting.signal })
    } catch (error) {
      const mended = error instanceof DoornoteError && repaired(body, error, repairs)
      if (!mended) throw error
      body = mended
    }
  }
}
