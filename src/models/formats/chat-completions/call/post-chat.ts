import { DoornoteError } from '../../../../core/error.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { Upstream, UpstreamRequest } from '../../called-format.ts'
import { applyQuirks, type Repair, repaired } from './quirks.ts'

/** Posts a request in the provider's dialect, and again where its refusal says how to mend it. */
export async function postChat(
  upstream: Upstream,
  outgoing: Omit<UpstreamRequest, 'path'>,
  repairs: readonly Repair[],
): Promise<HttpReply> {
  let body = applyQuirks(outgoing.body, upstream.quirks)
  for (;;) {
    try {
      const text = body === outgoing.body ? outgoing.text : undefined
      return await upstream.post({ path: '/chat/completions', body, text, signal: outgoing.signal })
    } catch (error) {
      const mended = error instanceof DoornoteError && repaired(body, error, repairs)
      if (!mended) throw error
      body = mended
    }
  }
}
