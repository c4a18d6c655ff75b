import { setMaxListeners } from 'node:events'
import type { DomainRule } from '../core/tool.ts'
import { FRESH_SECONDS } from '../retrieval/search/create-searcher.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { withoutLinks } from './readable-text.ts'
import type { Finding, ToolContext } from './server-tool.ts'

export const READ_DEADLINE_MS = 2000
/** Passages are chosen on the event loop, so only this much of each page competes. */
export const MAX_RANKED_CHARACTERS = 400_000

/** The results as findings, the top ones with their page's text. A late or refused page keeps to its snippet. */
export async function readTopPages(
  { results, retrievedAt, timeSensitive }: SearchReply,
  domains: DomainRule | undefined,
  { services, caller, request }: ToolContext,
  signal: AbortSignal,
): Promise<Finding[]> {
  const findings: Finding[] = results.map((result) => ({ ...result, retrievedAt }))
  if (services.readPages === 0 || findings.length === 0 || !caller.mayUseTool('fetch_url')) return findings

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
    findings.slice(0, services.readPages).map(({ url }) => fetcher.fetch(url, options)),
  )
  clearTimeout(timer)
  signal.removeEventListener('abort', stop)
  signal.throwIfAborted()

  return findings.map((finding, index) => {
    const outcome = pages[index]
    if (outcome?.status !== 'fulfilled') return finding
    const page = outcome.value
    return {
      ...(page.date && { date: page.date }),
      ...finding,
      text: withoutLinks(page.content.slice(0, MAX_RANKED_CHARACTERS)),
      retrievedAt: page.retrievedAt,
      ...(page.private && { private: true }),
    }
  })
}
