import { narrowedRule } from '../../core/domain-rule.ts'
import { DoornoteError } from '../../core/error.ts'
import type { SearchDeclaration } from '../../core/tool.ts'
import { estimateTokens } from '../../evidence/estimate-tokens.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { RECENCY_DAYS } from '../../retrieval/search/query-syntax.ts'
import { checkTool } from '../../runtime/access/permissions.ts'
import { knownUrl } from '../../tools/known-urls.ts'
import { oldestPage } from '../../tools/page-age.ts'
import { renderHeader } from '../../tools/render-sources.ts'
import type { ToolContext } from '../../tools/server-tool.ts'
import { webSearch } from '../../tools/web-search.ts'
import { FindCommand, OpenCommand, SearchCommand } from './commands.ts'
import { type Excerpt, linesFrom, linesWith } from './page-lines.ts'
import type { Found, Shown } from './references.ts'

const PAGE_TOKENS = 6000

export interface CommandSetting {
  context: ToolContext
  search: SearchDeclaration
  shown: Shown
  /** For this one command. */
  maxTokens: number
  signal: AbortSignal
}

export interface Outcome {
  found: Found[]
  notice: string | undefined
  used?: 'searches' | 'fetches'
}

export async function runCommand(name: string, given: unknown, setting: CommandSetting): Promise<Outcome> {
  if (name === 'search_query') return search(given, setting)
  if (name === 'open') {
    const { ref_id, lineno } = parseRequest(OpenCommand, given, name)
    return read(ref_id, setting, (content, room) => linesFrom(content, lineno ?? 0, room))
  }
  if (name === 'find') {
    const { ref_id, pattern } = parseRequest(FindCommand, given, name)
    return read(ref_id, setting, (content, room) => linesWith(content, pattern, room))
  }
  const instead = name === 'click' ? "To follow a link, open the link's URL." : 'Use search_query, open or find.'
  throw new DoornoteError('invalid_tool_input', `This command is not supported here. ${instead}`)
}

async function search(given: unknown, { context, search, maxTokens, signal }: CommandSetting): Promise<Outcome> {
  const { q, recency: days, domains: allowed } = parseRequest(SearchCommand, given, 'search_query')
  // Codex tells its model to send an empty query when it has called the tool by mistake.
  if (!q.trim()) return { found: [], notice: 'The query is empty, so nothing was searched.' }
  checkTool('web_search', context.caller)
  const domains = narrowedRule([search.domains, allowed?.length ? { allowed } : undefined])
  if (domains?.allowed?.length === 0) throw new DoornoteError('domain_blocked', 'None of those domains is allowed.')
  const recency = (['day', 'week', 'month', 'year'] as const).find((span) => days != null && days <= RECENCY_DAYS[span])
  const tool = webSearch({ ...search, domains, recency }, context)
  const gathered = await tool.gather({ query: q }, signal)
  const { sources, notice } = gathered.present(Math.min(maxTokens, tool.wantedTokens))
  return { found: sources.map((source) => ({ kind: 'search', source })), notice, used: 'searches' }
}

async function read(
  reference: string,
  { context, search, shown, maxTokens, signal }: CommandSetting,
  excerptOf: (content: string, maxTokens: number) => Excerpt,
): Promise<Outcome> {
  const { caller, services, question } = context
  checkTool('fetch_url', caller)
  const named = shown.references.find(({ id }) => id === reference.replace(/^\[|\]$/g, ''))
  if (!named && !/[.:]/.test(reference)) {
    throw new DoornoteError('invalid_url', 'That ref_id is not known, or has expired. Search for the page again.')
  }
  const { url, publicOnly } = knownUrl(named?.source.url ?? reference, {}, context)
  const options = { caller, domains: search.domains, publicOnly, maxAgeSeconds: oldestPage(false, question), signal }
  const page = await (await services.fetcher()).fetch(url, options)
  const { title, date, retrievedAt } = page
  const header = { number: 0, url, title: title || url, date, retrievedAt, private: page.private }
  const room = Math.min(maxTokens, PAGE_TOKENS) - estimateTokens(renderHeader(header))
  const { text, notice } = excerptOf(page.content, room)
  return { found: [{ kind: 'view', source: { ...header, passages: [{ text }] } }], notice, used: 'fetches' }
}
