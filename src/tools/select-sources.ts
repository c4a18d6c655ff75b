import type { Passage, Source } from '../core/source.ts'
import { cutToTokens, estimateTokens } from '../evidence/estimate-tokens.ts'
import { selectPassages } from '../evidence/select-passages.ts'
import { renderHeader } from './render-sources.ts'
import type { Candidate } from './server-tool.ts'
import type { SourceRegistry } from './source-registry.ts'

/** A result with less than this beside its header tells the model nothing, so a later one is left out instead. */
const MIN_SNIPPET_TOKENS = 30
/** The snippets' part of the budget when pages were read too. */
const SNIPPET_SHARE = 0.4
const EDGE_DOTS = /^(?:…|\.{3}) ?| ?(?:…|\.{3})$/g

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
    const header = estimateTokens(renderHeader({ ...candidate, number: 10 }) + (candidate.context ?? '')) + 2
    if (kept.length > 0 && left - header < MIN_SNIPPET_TOKENS * (kept.length + 1)) break
    left -= header
    kept.push(candidate)
  }

  const hasPages = kept.some((candidate) => candidate.text)
  const share = Math.max(MIN_SNIPPET_TOKENS, Math.floor(((hasPages ? SNIPPET_SHARE : 1) * left) / kept.length))
  const chosen = kept.map((candidate) => {
    const { snippet = '', text } = candidate
    const shown = registry.seen(candidate.url).some((read) => holds(read, snippet)) ? '' : bestOf(snippet, query, share)
    left -= estimateTokens(shown) + 1
    const passages: Passage[] = shown ? [passageOf(shown, candidate.context)] : []
    // What did not fit of a long snippet competes with the pages.
    return { candidate, passages, rest: text ?? (shown.length < snippet.length ? snippet : '') }
  })

  if (left > 0 && chosen.some(({ rest }) => rest)) {
    const seen = [...registry.seen(), ...chosen.flatMap(({ passages }) => passages.map(({ text }) => text))]
    const texts = chosen.map(({ candidate, rest }) => ({ title: candidate.title, text: rest }))
    const best = selectPassages(query, texts, { maxTokens: left, question, seen })
    for (const { source, text, context } of best.sort((a, b) => a.start - b.start)) {
      const said = withoutTitle(text, kept[source]?.title ?? '')
      if (said) chosen[source]?.passages.push(passageOf(said, kept[source]?.context ?? context))
    }
  }

  return chosen.map(({ candidate: { snippet, text, context: _, ...source }, passages }) =>
    registry.add({ ...source, number: 0, passages: withoutRepeat(passages) }, text ?? snippet),
  )
}

const passageOf = (text: string, context: string | undefined): Passage => (context ? { text, context } : { text })

function bestOf(snippet: string, query: string, maxTokens: number): string {
  if (estimateTokens(snippet) <= maxTokens) return snippet
  const [best] = selectPassages(query, [{ title: '', text: snippet }], { maxTokens })
  const rest = snippet.slice(best?.start ?? 0).trimStart()
  const cut = cutToTokens(rest, maxTokens)
  // Half a word or number would read as another: $3 for $30.
  return /\S/.test(rest.charAt(cut.length)) ? cut.replace(/(?<=\S)\s+\S{0,24}$/, '') : cut
}

/** A page's first heading mostly says what the source's header has just said. */
function withoutTitle(text: string, title: string): string {
  const [line = '', heading] = /^# (.+)\s*/.exec(text) ?? []
  return heading && title.startsWith(heading) ? text.slice(line.length) : text
}

const holds = (passage: string, snippet: string) => passage.includes(snippet.replace(EDGE_DOTS, ''))

/** Engines cut a snippet out of the page, so a passage may hold all of it, and in whole sentences. */
function withoutRepeat(passages: Passage[]): Passage[] {
  const [first, ...others] = passages
  if (!first || others.length === 0) return passages
  return others.some(({ text, context }) => holds(text, first.text) && (!first.context || context === first.context))
    ? others
    : passages
}
