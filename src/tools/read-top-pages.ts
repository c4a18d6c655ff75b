import { setMaxListeners } from 'node:events'
import { FRESH_SECONDS } from '../retrieval/search/create-searcher.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { withDeadline } from '../runtime/deadline.ts'
import { withoutLinks } from './readable-text.ts'
import { fetchPage, type RetrievalContext, type SearchRequest } from './retrieve.ts'
import type { Candidate } from './select-sources.ts'

export const READ_DEADLINE_MS = 2000
/** Passages are ranked on the event loop, so only this much of each page is ranked. */
export const MAX_RANKED_CHARACTERS = 400_000

/** Adds each page's text to the top results. A result whose page is slow or refused keeps only its snippet. */
export async function readTopPages(
  { services, caller }: RetrievalContext,
  { results, retrievedAt, timeSensitive }: SearchReply,
  { domains, fresh, store, signal }: SearchRequest,
): Promise<Candidate[]> {
  // On Node 20, adding a key after a spread gives each object its own hidden class, which slows all code that reads it.
  const candidates: Candidate[] = results.map((result) => Object.assign({}, result, { retrievedAt }))
  if (services.readPages === 0 || candidates.length === 0 || !caller.mayUseTool('fetch_url')) return candidates

  // Loading the fetcher must not count against the deadline.
  await services.fetcher()
  const maxAgeSeconds = fresh || timeSensitive ? FRESH_SECONDS : undefined
  const publicOnly = services.searcher.isKeyless
  const options = { domains, store, maxAgeSeconds, publicOnly, charged: false }
  const deadline = { ms: READ_DEADLINE_MS, signal, timeoutError: () => new Error('The page was too slow.') }
  // The engine chose these URLs, not the model, so the private-text guard does not apply.
  const read = ({ url }: Candidate) =>
    withDeadline(deadline, (signal) => fetchPage({ services, caller }, url, { ...options, signal }))
  if (signal) setMaxListeners(0, signal)
  const fetched = await Promise.allSettled(candidates.slice(0, services.readPages).map(read))
  signal?.throwIfAborted()

  return candidates.map((candidate, index) => {
    const outcome = fetched[index]
    if (outcome?.status !== 'fulfilled') return candidate
    const { page } = outcome.value
    return {
      ...(page.date && { date: page.date }),
      ...candidate,
      text: withoutLinks(page.content.slice(0, MAX_RANKED_CHARACTERS)),
      retrievedAt: page.retrievedAt,
      ...(page.private && { private: true }),
    }
  })
}
