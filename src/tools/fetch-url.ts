import { DoornoteError } from '../core/error.ts'
import type { FetchDeclaration } from '../core/tool.ts'
import { cutToTokens, estimateTokens } from '../evidence/estimate-tokens.ts'
import type { Page } from '../retrieval/pages/page.ts'
import { DEFAULT_PASSAGES_LENGTH, type ViewOptions, viewPage } from './page-view.ts'
import { MAX_RANKED_CHARACTERS } from './read-top-pages.ts'
import { renderHeader } from './render-sources.ts'
import { addressesOf, fetchPage, maxPageAge } from './retrieve.ts'
import { defineTool, type ServerTool, type ToolContext } from './server-tool.ts'
import { numberArgument, requiredText, textArgument } from './tool-input.ts'

/** The default for a model in the client. Even in Korean, it is under Claude Code's limit of 25,000 tokens. */
export const DEFAULT_TOOL_CONTENT_LENGTH = 20_000
export const PAGE_TOKENS = 6000
export const NOTICE_TOKENS = 40

export function fetchUrl(declared: FetchDeclaration, context: ToolContext): ServerTool {
  const { registry, question } = context
  const { maxUses, maxContentTokens } = declared
  const accepted = registry
    ? "A source's number, or a URL that you were shown"
    : `An http or https URL${context.collections.length > 0 ? ', or a doc:// address' : ''}`
  const description =
    context.collections.length > 0 ? 'Read a web page, PDF or whole private document.' : 'Read a web page or PDF.'
  return {
    definition: defineTool('fetch_url', description, {
      url: { type: 'string', description: accepted },
      max_content_length: { type: 'integer', description: 'The most characters to return' },
      start_index: { type: 'integer', description: 'Where to read on in a page that was cut' },
      query: { type: 'string', description: 'Return only the passages about this' },
    }),
    preferredTokens: maxContentTokens ? maxContentTokens + 200 : PAGE_TOKENS,
    maxUses,
    async run(input, signal) {
      const query = textArgument(input, 'query')
      const defaultLength = query ? DEFAULT_PASSAGES_LENGTH : DEFAULT_TOOL_CONTENT_LENGTH
      const maxCharacters = numberArgument(input, 'max_content_length', 1) ?? (registry ? undefined : defaultLength)
      const view = { query, question, maxCharacters, startIndex: numberArgument(input, 'start_index', 0) }
      const { page, source } = await fetchSource(context, requiredText(input, 'url'), { ...declared, query, signal })
      const isJson = page.kind === 'json'
      return {
        report: { cached: page.cached },
        toOutput(maxTokens) {
          if (!registry) {
            const { passages, notice } = viewPage(page, { ...view, question: query && question })
            return { sources: [{ ...source, number: 1, url: page.url, passages }], notice, isJson }
          }
          const room = Math.max(50, maxTokens - estimateTokens(renderHeader(source)) - NOTICE_TOKENS)
          const { passages, ...output } = viewInBudget(page, view, room, maxContentTokens)
          return { sources: [registry.add({ ...source, passages }, page.content)], ...output, isJson }
        },
      }
    },
  }
}

/** Fetches a page for a model. The source has no number or passages yet. */
export async function fetchSource(
  context: ToolContext,
  target: string,
  options: FetchDeclaration & { query?: string | undefined; signal: AbortSignal | undefined },
) {
  const { domains, fresh, maxUrlLength = Number.POSITIVE_INFINITY, query = '', signal } = options
  if (target.length > maxUrlLength) {
    throw new DoornoteError('url_too_long', `The URL is longer than ${maxUrlLength} characters.`)
  }
  const maxAgeSeconds = maxPageAge(fresh || context.fresh, `${query} ${context.question}`)
  const { url, page } = await fetchPage(context, target, { domains, maxAgeSeconds, store: context.store, signal })
  const { title, date, updated, retrievedAt } = page
  const optional = { ...(date && { date }), ...(updated && { updated }), ...(page.private && { private: true }) }
  return { page, source: { number: 0, ...addressesOf(url, page), title: title || page.url, retrievedAt, ...optional } }
}

/** With neither a query nor a start index, the user's question selects the passages. */
function viewInBudget(page: Page, view: ViewOptions, room: number, maxContentTokens: number | undefined) {
  const question = view.query || view.startIndex === undefined ? view.question : undefined
  const ranked =
    view.query || question ? page.content.slice(0, (view.startIndex ?? 0) + 5 * MAX_RANKED_CHARACTERS) : page.content
  const maxTokens = Math.min(room, maxContentTokens ?? room)
  const { passages, notice } = viewPage(
    { ...page, content: ranked },
    { ...view, question, maxTokens, prefersWhole: true },
  )
  // The client's copy must hold every passage, because citations point into it.
  const whole = cutToTokens(page.content.slice(0, MAX_RANKED_CHARACTERS), maxContentTokens ?? MAX_RANKED_CHARACTERS)
  const texts = passages.map(({ text }) => text)
  return { passages, notice, content: texts.every((text) => whole.includes(text)) ? whole : texts.join('\n\n') }
}
