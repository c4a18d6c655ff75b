import { setMaxListeners } from 'node:events'
import { splitSentences } from '../evidence/sentences.ts'
import type { Page } from '../retrieval/pages/page.ts'
import { FRESH_SECONDS } from '../retrieval/search/create-searcher.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { withDeadline } from '../runtime/deadline.ts'
import { withoutLinks } from './readable-text.ts'
import { addressesOf, fetchPage, type RetrievalContext, type SearchRequest } from './retrieve.ts'
import type { Candidate } from './select-sources.ts'

export const READ_DEADLINE_MS = 2000
/** Passages are ranked on the event loop, so only this much of each page is ranked. */
export const MAX_RANKED_CHARACTERS = 400_000
const MIN_EXCERPT_LENGTH = 12
const EXCERPT_START_LENGTH = 30
const MAX_LINE_LENGTH = 5000

/** Adds each page's text to the top results. A result whose page is slow or refused keeps only its snippet. */
export async function readTopPages(
  { services, caller }: RetrievalContext,
  { results, retrievedAt, timeSensitive }: SearchReply,
  { domains, fresh, store, signal }: SearchRequest,
): Promise<Candidate[]> {
  // On Node 20, adding a key after a spread gives each object its own hidden class, which slows all code that reads it.
  const candidates: Candidate[] = results.map((result) => Object.assign({}, result, { retrievedAt, isSnippet: true }))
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

  const withPages = candidates.map((candidate, index) => {
    const outcome = fetched[index]
    return outcome?.status === 'fulfilled' ? withPage(candidate, outcome.value.page) : candidate
  })
  // Several results may redirect to one page.
  return withPages.filter((each) => each === (withPages.find(({ url, text }) => url === each.url && text) ?? each))
}

/** The page takes the snippet's place, because the engine's copy may be out of date. */
function withPage(candidate: Candidate, page: Page): Candidate {
  const text = withoutLinks(page.content.slice(0, MAX_RANKED_CHARACTERS))
  if (!text.trim()) return candidate
  const addresses = addressesOf(candidate.url, page)
  const described = addresses.requestedUrl ? { title: page.title || page.url, date: undefined } : candidate
  const date = described.date ?? page.date
  return {
    ...addresses,
    title: described.title,
    ...(date && { date }),
    ...(page.updated && { updated: page.updated }),
    lead: sentencesAt(candidate.snippet ?? '', text),
    text,
    retrievedAt: page.retrievedAt,
    ...(page.unread?.length && { unread: page.unread }),
    ...(page.private && { private: true }),
  }
}

/** The page's own sentences at the place that the engine took its snippet from, if the snippet's start is found. */
function sentencesAt(snippet: string, text: string): string {
  const [excerpt = ''] = snippet.split(/\s*(?:…|\.{3})\s*/).sort((a, b) => b.length - a.length)
  const at = excerpt.length < MIN_EXCERPT_LENGTH ? -1 : text.indexOf(excerpt.slice(0, EXCERPT_START_LENGTH))
  if (at < 0) return ''
  const lineStart = text.lastIndexOf('\n', at) + 1
  const [line = ''] = text.slice(lineStart, lineStart + MAX_LINE_LENGTH).split('\n', 1)
  const from = at - lineStart
  const spans = splitSentences(line).filter(({ start, end }) => end > from && start < from + excerpt.length)
  // A table's row needs its header, which only passage selection supplies.
  return line.length === MAX_LINE_LENGTH || /^[|#]/.test(line)
    ? ''
    : line.slice(spans[0]?.start, spans.at(-1)?.end ?? 0)
}
