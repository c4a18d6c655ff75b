import { setMaxListeners } from 'node:events'
import { splitSentences } from '../evidence/sentences.ts'
import { NeedsScriptsError, type Page } from '../retrieval/pages/page.ts'
import type { SearchReply } from '../retrieval/search/searcher.ts'
import { withDeadline } from '../runtime/deadline.ts'
import { untilAborted } from '../runtime/until-aborted.ts'
import { bestArrivals } from './best-arrivals.ts'
import { withoutLinks } from './readable-text.ts'
import { createReplacements } from './replacements.ts'
import { addressesOf, fetchPage, maxPageAge, type RetrievalContext, type SearchRequest, search } from './retrieve.ts'
import type { Candidate } from './select-sources.ts'

export const READ_DEADLINE_MS = 2000
/** How long a search that has enough pages waits for one of better rank. */
export const GRACE_MS = 50
/** The top result holds the answer most often, so it always gets this long. */
export const TOP_PAGE_MS = 550
const STARTED_PER_PAGE = 2
/** Engines charge extra past ten results. */
const MAX_WITH_SPARES = 10
/** Passages are ranked on the event loop, so only this much of each page is ranked. */
export const MAX_RANKED_CHARACTERS = 400_000
const MIN_EXCERPT_LENGTH = 12
const EXCERPT_START_LENGTH = 30
const MAX_LINE_LENGTH = 5000

/**
 * Searches, and adds each page's text to the top results that can be read soonest. The results keep the engine's order,
 * and one whose page is slow or refused keeps only its snippet.
 */
export async function searchAndRead(
  context: RetrievalContext,
  query: string,
  request: SearchRequest,
): Promise<{ reply: SearchReply; candidates: Candidate[] }> {
  const { services, caller } = context
  const { count } = request
  const wanted = caller.mayUseTool('fetch_url') ? Math.min(services.readPages, count) : 0
  // A spare result takes an unread one's place. With no place for a snippet, it could push out the top result.
  const withSpares = count > wanted ? Math.max(count, Math.min(STARTED_PER_PAGE * wanted, MAX_WITH_SPARES)) : count
  const searching = search(context, query, { ...request, count: withSpares })
  // The fetcher is loaded while the engine works, and not against the pages' deadline.
  const reply = wanted > 0 ? (await Promise.all([searching, services.fetcher()]))[0] : await searching

  const { results, retrievedAt } = reply
  // On Node 20, adding a key after a spread gives each object its own hidden class, which slows all code that reads it.
  const snippets: Candidate[] = results.map((result) => Object.assign({}, result, { retrievedAt, isSnippet: true }))
  if (wanted === 0) return { reply, candidates: snippets }

  const maxAgeSeconds = maxPageAge(request.fresh, query, reply.timeSensitive)
  const pages = await readPages(context, snippets, wanted, { ...request, maxAgeSeconds })
  const withPages = snippets.map((snippet, rank) => pages[rank] ?? snippet)
  // Several results may redirect to one page.
  const distinct = withPages.filter(
    (each) => each === (withPages.find(({ url, text }) => url === each.url && text) ?? each),
  )
  let snippetsLeft = count - distinct.filter(({ text }) => text).length
  return { reply, candidates: distinct.filter(({ text }) => text || snippetsLeft-- > 0) }
}

/** Starts more pages than are wanted, so that a slow or refused one costs no time. Gives each page at its rank. */
async function readPages(
  { services, caller }: RetrievalContext,
  snippets: readonly Candidate[],
  wanted: number,
  { domains, maxAgeSeconds, store, signal }: SearchRequest,
): Promise<(Candidate | undefined)[]> {
  signal?.throwIfAborted()
  const stop = new AbortController()
  setMaxListeners(0, stop.signal)
  const deadline = {
    ms: READ_DEADLINE_MS,
    signal: stop.signal,
    timeoutError: () => new Error('The page was too slow.'),
  }
  const options = { domains, store, maxAgeSeconds, publicOnly: services.searcher.isKeyless, charged: false }
  const running = new Set<Promise<unknown>>()
  const replacements = createReplacements(wanted)
  let isWaiting = true

  /** An extra page costs the operator nothing: it gets the browser or the reader service only in place of a failed one. */
  function fetchRanked(url: string, rank: number, signal: AbortSignal) {
    // The engine chose these URLs, not the model, so the private-text guard does not apply.
    const fetch = (plainOnly: boolean) => fetchPage({ services, caller }, url, { signal, plainOnly, ...options })
    return fetch(rank >= wanted).catch(async (error: unknown) => {
      if (error instanceof NeedsScriptsError && (await replacements.isReplacement(rank)) && isWaiting)
        return fetch(false)
      throw error
    })
  }

  async function read(snippet: Candidate, rank: number) {
    const fetching = withDeadline(deadline, (signal) => fetchRanked(snippet.url, rank, signal))
    running.add(fetching)
    const { page } = await fetching.finally(() => running.delete(fetching))
    return isWaiting ? withPage(snippet, page) : undefined
  }

  const reads = snippets.slice(0, STARTED_PER_PAGE * wanted).map(read)
  for (const [rank, reading] of reads.entries())
    void reading.then(Boolean, () => false).then((hasText) => replacements.settle(rank, hasText))
  const arrivals = bestArrivals(reads, { wanted, graceMs: GRACE_MS, firstMs: TOP_PAGE_MS, keyOf: ({ url }) => url })
  const pages = await untilAborted(arrivals, signal, () => stop.abort(signal?.reason))
  isWaiting = false
  if (running.size > 0 && (store === false || !services.latePages?.admit(running))) stop.abort()
  return pages
}

/** The page takes the snippet's place, because the engine's copy may be out of date. */
function withPage(candidate: Candidate, page: Page): Candidate | undefined {
  const text = withoutLinks(page.content.slice(0, MAX_RANKED_CHARACTERS))
  if (!text.trim()) return undefined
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
