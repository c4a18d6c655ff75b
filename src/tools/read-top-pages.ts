import { setMaxListeners } from 'node:events'
import type { DomainRule } from '../core/tool.ts'
import { FRESH_SECONDS } from '../retrieval/search/create-searcher.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { withoutLinks } from './readable-text.ts'
import type { Candidate, ToolContext } from './server-tool.ts'

export const READ_DEADLINE_MS = 2000
/** Passages are chosen on the event loop, so only this much of each page competes. */
export const MAX_RANKED_CHARACTERS = 400_000

/** The results as candidates, the top ones with their page's text. A late or refused page keeps to its snippet. */
export async function readTopPages(
  { results, retrievedAt, timeSensitive }: SearchReply,
  domains: DomainRule | undefined,
  { services, caller, request }: ToolContext,
  signal: AbortSignal,
): Promise<Candidate[]> {
  const candidates: Candidate[] = results.map((result) => ({ ...result, retrievedAt }))
  if (services.readPages === 0 || candidates.length === 0 || !caller.mayUseTool('fetch_url')) return candidates

  const fetcher = await services.fetcher()
  signal.throwIfAborted()
  const deadline = new AbortController()
  setMaxListeners(0, deadline.signal)
  const stop = () => deadline.abort()
  const timer = setTimeout(stop, READ_DEADLINE_MS)
  signal.addEventListener('abort', stop)
  const options = {
    caller,
    domains,
    charged: false,
    publicOnly: services.searcher.isKeyless,
    maxAgeSeconds: request.fresh || timeSensitive ? FRESH_SECONDS : undefined,
    store: request.store,
    signal: deadline.signal,
  }
  const pages = await Promise.allSettled(
    candidates.slice(0, services.readPages).map(({ url }) => fetcher.fetch(url, options)),
  )
  clearTimeout(timer)
  signal.removeEventListener('abort', stop)
  signal.throwIfAborted()

  return candidates.map((candidate, index) => {
    const outcome = pages[index]
    if (outcome?.status !== 'fulfilled') return candidate
    const page = outcome.value
    return {
      ...(page.date && { date: page.date }),
      ...candidate,
      text: withoutLinks(page.content.slice(0, MAX_RANKED_CHARACTERS)),
      retrievedAt: page.retrievedAt,
      ...(page.private && { private: true }),
    }
  })
}
