import type { Source } from '../core/source.ts'
import type { Collections } from '../retrieval/collections/collections.ts'
import type { DocumentLinks } from '../retrieval/collections/document-address.ts'
import type { Fetcher, Page, PageOptions } from '../retrieval/pages/page.ts'
import { pageUrl } from '../retrieval/pages/page-url.ts'
import { FRESH_SECONDS } from '../retrieval/search/create-searcher.ts'
import { isTimeSensitive } from '../retrieval/search/prepare-query.ts'
import type { Searcher, SearchOptions, SearchReply } from '../retrieval/search/searcher.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkCollections, checkTool } from '../runtime/access/permissions.ts'
import type { Sandbox } from '../runtime/sandbox/sandbox.ts'
import type { Audit } from './audit.ts'
import { auditFetch, auditSearch } from './audit-retrieval.ts'
import type { PrivateMemory } from './guard/private-memory.ts'
import type { PrivateTextGuard } from './guard/private-text-guard.ts'
import type { LatePages } from './late-pages.ts'
import { openDocument } from './open-document.ts'

// Every search, document search and fetch goes through this file, whichever interface asked for it.

/** What the tools depend on. The parts that not every user needs are loaded on first use. */
export interface ToolServices {
  searcher: Searcher
  fetcher(): Promise<Fetcher>
  collections(): Promise<Collections>
  documentLinks: DocumentLinks
  sandbox(): Promise<Sandbox>
  privateMemory: PrivateMemory
  audit?: Audit | undefined
  /** How many of a search's top pages the loop reads. */
  readPages: number
  /** Only a server has them: they would keep any other program from ending. */
  latePages?: LatePages | undefined
  today(timeZone: string | undefined): string
}

export interface RetrievalContext {
  services: ToolServices
  caller: Caller
  /** Set when a model wrote the query or URL. */
  guard?: PrivateTextGuard
  /** The collections whose documents a model may open. A program may open all that its key may read. */
  collections?: readonly string[]
}

export interface SearchRequest extends Omit<SearchOptions, 'caller'> {
  /** Searches these private collections instead of the web. */
  collections?: readonly string[] | undefined
}

/** Titles, URLs and snippets. No page is read. */
export function search(context: RetrievalContext, query: string, request: SearchRequest): Promise<SearchReply> {
  const { services, caller } = context
  if (!services.audit) return runSearch(context, query, request)
  return auditSearch(services.audit, caller, request.collections, (onAsk) =>
    runSearch(context, query, { ...request, onAsk }),
  )
}

async function runSearch(context: RetrievalContext, query: string, request: SearchRequest): Promise<SearchReply> {
  const { services, caller, guard } = context
  const { collections, count, signal } = request
  if (collections?.length) {
    checkCollections(collections, caller)
    const notices: string[] = []
    const onNotice = (notice: string) => void notices.push(notice)
    const results = await (await services.collections()).search(query, { collections, count, signal, onNotice })
    caller.recordDocumentSearch()
    return {
      query,
      results,
      engine: 'documents',
      cached: false,
      retrievedAt: new Date().toISOString(),
      masked: [],
      ...(notices.length > 0 && { notice: notices.join(' ') }),
    }
  }
  checkTool('web_search', caller)
  // An engine is sent the sites too.
  await guard?.checkQuery([query, ...(request.sites ?? [])].join(' '))
  return services.searcher.search(query, Object.assign({}, request, { caller }))
}

/** The whole page, and the URL that was requested for it: the guard resolves a source number to a URL. */
export function fetchPage(context: RetrievalContext, target: string, options: Omit<PageOptions, 'caller'>) {
  const { services, caller } = context
  if (!services.audit) return runFetch(context, target, options)
  return auditFetch(services.audit, caller, (onAllowed) => runFetch(context, target, options, onAllowed))
}

async function runFetch(
  context: RetrievalContext,
  target: string,
  options: Omit<PageOptions, 'caller'>,
  onAllowed?: (url: string) => void,
): Promise<{ url: string; page: Page }> {
  const { services, caller, guard } = context
  if (!guard) onAllowed?.(target)
  checkTool('fetch_url', caller)
  const document = await openDocument(context, target)
  if (document) return { url: document.url, page: document }
  const { url, ...limits } = guard ? await guard.checkUrl(target) : { url: target }
  if (!('privateOnly' in limits)) onAllowed?.(url)
  return { url, page: await (await services.fetcher()).fetch(url, { ...options, caller, ...limits }) }
}

/** A page is cited under the URL that its text came from. The one that redirected there is kept beside it. */
export function addressesOf(requestedUrl: string, { url }: Page): Pick<Source, 'url' | 'requestedUrl'> {
  return requestedUrl === url || pageUrl(requestedUrl).href === url ? { url: requestedUrl } : { url, requestedUrl }
}

/** The `maxAgeSeconds` for a page. `purpose` is the query or question that the page should answer. */
export function maxPageAge(
  fresh: boolean | undefined,
  purpose = '',
  timeSensitive = isTimeSensitive(purpose),
): number | undefined {
  if (fresh) return 0
  return timeSensitive ? FRESH_SECONDS : undefined
}
