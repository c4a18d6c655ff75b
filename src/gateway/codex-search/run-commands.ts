import { narrowedRule } from '../../core/domain-rule.ts'
import { DoornoteError } from '../../core/error.ts'
import type { SearchDeclaration } from '../../core/tool.ts'
import { estimateTokens } from '../../evidence/estimate-tokens.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { fetchSource, PAGE_TOKENS } from '../../tools/fetch-url.ts'
import { renderHeader } from '../../tools/render-sources.ts'
import { recencyOf } from '../../tools/search-filters.ts'
import type { ToolContext } from '../../tools/server-tool.ts'
import { webSearch } from '../../tools/web-search.ts'
import { FindCommand, OpenCommand, SearchCommand } from './commands.ts'
import { type Excerpt, linesFrom, linesWith } from './page-lines.ts'
import type { CommandResult, ReferenceList } from './references.ts'

export interface CommandContext {
  context: ToolContext
  search: SearchDeclaration
  shown: ReferenceList
  /** For this one command. */
  maxTokens: number
  signal: AbortSignal
}

export async function runCommand(name: string, given: unknown, options: CommandContext): Promise<CommandResult> {
  if (name === 'search_query') return search(given, options)
  if (name === 'open') {
    const { ref_id, lineno } = parseRequest(OpenCommand, given, name)
    return read(ref_id, options, (content, room) => linesFrom(content, lineno ?? 0, room))
  }
  if (name === 'find') {
    const { ref_id, pattern } = parseRequest(FindCommand, given, name)
    return read(ref_id, options, (content, room) => linesWith(content, pattern, room))
  }
  const instead = name === 'click' ? "To follow a link, open the link's URL." : 'Use search_query, open or find.'
  throw new DoornoteError('invalid_tool_input', `This command is not supported here. ${instead}`)
}

async function search(given: unknown, { context, search, maxTokens, signal }: CommandContext): Promise<CommandResult> {
  const { q, recency: days, domains: allowed } = parseRequest(SearchCommand, given, 'search_query')
  // Codex tells its model to send an empty query when it has called the tool by mistake.
  if (!q.trim()) return { sources: [], notice: 'The query is empty, so nothing was searched.' }
  const domains = narrowedRule([search.domains, allowed?.length ? { allowed } : undefined])
  if (domains?.allowed?.length === 0) throw new DoornoteError('domain_blocked', 'None of those domains is allowed.')
  // An engine is sent the domains too.
  if (allowed?.length) {
    await context.guard.checkQuery(q, allowed)
    context.services.searcher.checkDomains(allowed)
  }
  const recency = recencyOf(days ?? Infinity)
  const tool = webSearch({ ...search, domains, recency }, context)
  const { toOutput } = await tool.run({ query: q }, signal)
  return { kind: 'search', ...toOutput(Math.min(maxTokens, tool.preferredTokens)) }
}

async function read(
  reference: string,
  { context, search, shown, maxTokens, signal }: CommandContext,
  excerptOf: (content: string, maxTokens: number) => Excerpt,
): Promise<CommandResult> {
  const named = shown.references.find(({ id }) => id === reference.replace(/^\[|\]$/g, ''))
  if (!named && !/[.:]/.test(reference)) {
    throw new DoornoteError('invalid_url', 'That ref_id is not known, or has expired. Search for the page again.')
  }
  const target = named?.source.url ?? reference
  const { page, source } = await fetchSource(context, target, { domains: search.domains, signal })
  const room = Math.min(maxTokens, PAGE_TOKENS) - estimateTokens(renderHeader(source))
  const { text, notice } = excerptOf(page.content, room)
  return { kind: 'view', sources: [{ ...source, passages: [{ text }] }], notice, isJson: page.kind === 'json' }
}
