import type { Passage, Source } from '../core/source.ts'
import { cutToTokens, estimateTokens } from '../evidence/estimate-tokens.ts'
import { selectPassages } from '../evidence/select-passages.ts'
import type { SearchResult } from '../retrieval/search/engine.ts'
import { passageOf } from './page-view.ts'
import { renderHeader } from './render-sources.ts'
import type { SourceRegistry } from './source-registry.ts'

/** A shorter snippet is useless, so the last results are dropped before any snippet is cut below this. */
const MIN_SNIPPET_TOKENS = 24
/** The snippets' part of the budget when pages were read too. */
const SNIPPET_SHARE = 0.4
const EDGE_DOTS = /^(?:…|\.{3}) ?| ?(?:…|\.{3})$/g

/** A page or document that has no source number or selected passages yet. */
export interface Candidate extends Omit<Source, 'number' | 'passages'> {
  snippet?: string
  /** Whole sentences of `text`, which are shown first if they fit a snippet's share. */
  lead?: string
  /** The table header that its passages belong under. */
  context?: string | undefined
  /** The parts of its file that were left out. */
  unread?: string[] | undefined
  /** Passages are selected from this, with the budget that the snippets leave. */
  text?: string
}

export interface SearchHits {
  results: readonly (SearchResult & Pick<Candidate, 'context' | 'unread' | 'collection'>)[]
  retrievedAt: string
}

export function listSources(
  { results, retrievedAt }: SearchHits,
  marks: Pick<Source, 'private' | 'isSnippet'>,
): Source[] {
  return results.map(({ snippet, context, unread, ...result }, index) => {
    return { ...result, ...marks, number: index + 1, retrievedAt, passages: [passageOf(snippet, context)] }
  })
}

export interface SelectionOptions {
  query: string
  question: string
  maxTokens: number
  registry: SourceRegistry
}

/** Numbers the candidates that fit the budget, each with its snippet and its share of the best passages. */
export function selectSources(
  candidates: readonly Candidate[],
  { query, question, maxTokens, registry }: SelectionOptions,
): Source[] {
  let left = maxTokens
  const kept: Candidate[] = []
  for (const candidate of candidates) {
    const header = estimateTokens(renderHeader({ number: 10, ...candidate }) + (candidate.context ?? '')) + 2
    if (kept.length > 0 && left - header < MIN_SNIPPET_TOKENS * (kept.length + 1)) break
    left -= header
    kept.push(candidate)
  }

  const hasPages = kept.some((candidate) => candidate.text)
  const share = Math.max(MIN_SNIPPET_TOKENS, Math.floor(((hasPages ? SNIPPET_SHARE : 1) * left) / kept.length))
  const chosen = kept.map((candidate) => {
    const { lead = '', text } = candidate
    const snippet = candidate.snippet ?? (estimateTokens(lead) <= share ? lead : '')
    const shown = registry.seen(candidate.url, candidate.isSnippet).some((read) => contains(read, snippet))
      ? ''
      : bestOf(snippet, query, share)
    left -= estimateTokens(shown) + 1
    const passages: Passage[] = shown ? [passageOf(shown, candidate.context)] : []
    // The rest of an engine's snippet is not ranked beside pages: it could displace a page's sentence as its duplicate.
    const isRanked = shown.length < snippet.length && !(hasPages && candidate.isSnippet)
    return { candidate, passages, rest: text ?? (isRanked ? snippet : '') }
  })

  if (left > 0 && chosen.some(({ rest }) => rest)) {
    const shown = chosen.flatMap(({ candidate, passages }) => (hasPages && candidate.isSnippet ? [] : passages))
    const seen = [...registry.seen(undefined, !hasPages), ...shown.map(({ text }) => text)]
    const texts = chosen.map(({ candidate, rest }) => ({ title: candidate.title, text: rest }))
    const best = selectPassages(query, texts, { maxTokens: left, question, seen })
    for (const { source, text, context } of best.sort((a, b) => a.start - b.start)) {
      const body = withoutTitle(text, kept[source]?.title ?? '')
      if (body) chosen[source]?.passages.push(passageOf(body, kept[source]?.context ?? context))
    }
  }

  return chosen.map(({ candidate: { snippet, lead, text, context: _, unread, ...source }, passages }) =>
    registry.add(Object.assign({}, source, { number: 0, passages: withoutRepeat(passages) }), text ?? snippet),
  )
}

function bestOf(snippet: string, query: string, maxTokens: number): string {
  if (estimateTokens(snippet) <= maxTokens) return snippet
  const [best] = selectPassages(query, [{ title: '', text: snippet }], { maxTokens })
  const rest = snippet.slice(best?.start ?? 0).trimStart()
  const cut = cutToTokens(rest, maxTokens)
  // Do not cut inside a word or number: $30 would become $3.
  return /\S/.test(rest.charAt(cut.length)) ? cut.replace(/(?<=\S)\s+\S{0,24}$/, '') : cut
}

/** A page's first heading usually repeats the title, which the source's header already shows. */
function withoutTitle(text: string, title: string): string {
  const [line = '', heading] = /^# (.+)\s*/.exec(text) ?? []
  return heading && title.startsWith(heading) ? text.slice(line.length) : text
}

const contains = (passage: string, snippet: string) => passage.includes(snippet.replace(EDGE_DOTS, ''))

function withoutRepeat(passages: Passage[]): Passage[] {
  const [first, ...others] = passages
  if (!first || others.length === 0) return passages
  return others.some(({ text, context }) => contains(text, first.text) && (!first.context || context === first.context))
    ? others
    : passages
}
