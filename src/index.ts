import { DoornoteError } from './core/error.ts'
import type { Doornote, DoornoteOptions } from './entry/library/types.ts'
import { type Support, type SupportOptions, findSupport as support } from './evidence/find-support.ts'
import { type Passage, type PassageOptions, selectPassages as passages } from './evidence/select-passages.ts'
import { type Masked, type MaskOptions, maskPersonalData as mask } from './privacy/mask-personal-data.ts'

export { DoornoteError, type ErrorCode } from './core/error.ts'
export type { Usage } from './core/event.ts'
export type { CitationMatch } from './core/source.ts'
export type { DomainRule, UserLocation } from './core/tool.ts'
export type * from './entry/library/types.ts'
export type { Answer, AnswerCitation, AnswerSource, AskEvent, ToolFailure } from './gateway/answer.ts'
export type { PendingAnswer as Asking } from './gateway/pending-answer.ts'
export {
  type ExtractedPage,
  type HtmlToMarkdownOptions,
  htmlToMarkdown,
} from './retrieval/readers/html/html-to-markdown.ts'
export type { EngineOptions, SearchEngine, SearchResult } from './retrieval/search/engine.ts'
export type { SearchReply } from './retrieval/search/searcher.ts'
export type { CallOptions, ToolDefinition, Tools } from './tools/client-tools.ts'
export type { FetchedPage, FetchOptions } from './tools/fetch-content.ts'
export type { Masked, MaskOptions, Passage, PassageOptions, Support, SupportOptions }

/** A text to choose from. Results name it by its index in the list. */
export interface TextSource {
  title?: string
  text: string
}

/**
 * Search, page reading and cited answers in your own program. The cache is in memory unless the config names a `store`.
 *
 * @example
 * const doornote = await createDoornote() // or { config: 'doornote.yaml' }, or the config's keys
 * const { results } = await doornote.search('서울 날씨')
 * await doornote.close()
 */
export async function createDoornote(options: DoornoteOptions = {}): Promise<Doornote> {
  // Loading undici installs its own global dispatcher unless there is one. Using any class of Node's `fetch` first
  // installs Node's, so the program's `fetch` is left as it was.
  new Headers()
  return (await import('./entry/library/open.ts')).openDoornote(options)
}

/**
 * The verbatim passages of the sources that best answer the query, best first, within the budget.
 *
 * @example selectPassages('price of the pro plan', [{ title, text }], { maxTokens: 500 })
 */
export function selectPassages(query: string, sources: readonly TextSource[], options?: PassageOptions): Passage[] {
  return passages(stringOf('query', query), sourcesOf(sources), options ?? {})
}

/**
 * The sources that a sentence seems to come from, best first, each with its best quote. Empty when nothing fits.
 * A source may be in another language. One that differs in a number, a date or a negation is left out.
 * Words are matched, so a result does not prove that the sentence is true.
 *
 * @example findSupport('Seoul has 9.4 million residents.', [{ title, text }], { strict: true })
 */
export function findSupport(sentence: string, sources: readonly TextSource[], options?: SupportOptions): Support[] {
  return support(stringOf('sentence', sentence), sourcesOf(sources), options ?? {})
}

/**
 * Masks e-mail addresses, phone, resident registration, card and account numbers, and keys and passwords. Names and
 * street addresses are not caught.
 *
 * @example maskPersonalData('010-1234-5678 누구 번호').text // '[phone] 누구 번호'
 */
export function maskPersonalData(text: string, options?: MaskOptions): Masked {
  return mask(stringOf('text', text), options ?? {})
}

// The loop calls the same functions with values whose types it can trust. A user's program may have no types.
function stringOf(param: string, value: unknown): string {
  if (typeof value === 'string') return value
  throw new DoornoteError('invalid_request', `${param} must be a string.`, { param })
}

function sourcesOf(sources: readonly TextSource[]) {
  if (!Array.isArray(sources as unknown)) {
    throw new DoornoteError('invalid_request', 'sources must be a list of { title, text }.', { param: 'sources' })
  }
  return sources.map((source, index) => ({
    title: stringOf(`sources[${index}].title`, source?.title ?? ''),
    text: stringOf(`sources[${index}].text`, source?.text),
  }))
}
