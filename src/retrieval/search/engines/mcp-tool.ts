import type { CallToolResult, Tool } from '@modelcontextprotocol/client'
import { isObject, type JsonObject, parseObject } from '../../../core/json.ts'
import type { EngineOptions, SearchResult } from '../engine.ts'
import { EngineFailure } from '../engine-failure.ts'
import { readRecords, readResults, saysNoResults, textOf } from '../read-results.ts'

const MAX_NESTING = 3

/** What MCP search tools call each thing, the likeliest first. */
const ARGUMENTS = {
  query: ['query', 'q', 'search_query', 'searchQuery', 'search_queries', 'queries', 'keywords', 'keyword', 'question'],
  count: ['count', 'max_results', 'maxResults', 'num_results', 'numResults', 'top_n', 'top_k', 'topK', 'limit', 'size'],
  recency: ['recency', 'time_range', 'timeRange'],
  language: ['language', 'lang'],
  allowed: ['allowed_domains', 'include_domains', 'includeDomains'],
  blocked: ['blocked_domains', 'exclude_domains', 'excludeDomains'],
}
const FIELDS = {
  url: ['url', 'link', 'uri', 'href', 'source', 'path', 'id'],
  title: ['title', 'name'],
  snippet: ['snippet', 'excerpts', 'highlights', 'content', 'text', 'description', 'summary', 'body'],
  date: ['date', 'published_date', 'publishedDate', 'publish_date', 'published_at'],
}
const LISTS = ['results', 'result', 'items', 'documents', 'hits', 'matches', 'organic', 'web', 'data']

/** The named tool; else the one that is plainly for search. It never guesses between several. */
export function chooseTool(tools: readonly Tool[], wanted: string | undefined): Tool {
  const patterns = [/^web[_-]?search$/i, /^search$/i, /web[_-]?search/i, /search/i]
  const [tool] = wanted
    ? tools.filter(({ name }) => name === wanted)
    : (patterns.map((pattern) => tools.filter(({ name }) => pattern.test(name))).find(({ length }) => length === 1) ??
      (tools.length === 1 ? tools : []))
  if (tool) return tool
  const names = tools.map(({ name }) => name).join(', ') || 'none'
  throw new EngineFailure(
    `has no ${wanted ? `tool named "${wanted}"` : 'single search tool'}. Set "tool" to one of: ${names}`,
  )
}

/** Fills in those arguments that the tool's schema has, and leaves out an option that it would refuse. */
export function toolInput({ name, inputSchema }: Tool, query: string, options: EngineOptions, params: JsonObject = {}) {
  const schemaOf = (argument: string): JsonObject | undefined => {
    const schema = inputSchema.properties?.[argument]
    return isObject(schema) ? schema : undefined
  }
  const required = (inputSchema.required ?? []).filter((argument) => !(argument in params))
  const texts = required.filter((argument) => schemaOf(argument)?.type === 'string')
  const queryArgument = ARGUMENTS.query.find(schemaOf) ?? (texts.length === 1 ? texts[0] : undefined)
  if (!queryArgument) throw new EngineFailure(`has no argument for the query in its tool "${name}"`)
  const input: JsonObject = { [queryArgument]: schemaOf(queryArgument)?.type === 'array' ? [query] : query }
  if (required.includes('objective')) input.objective = query

  const { count, recency, language, domains } = options
  const values = [
    [ARGUMENTS.count, count],
    [ARGUMENTS.recency, recency],
    [ARGUMENTS.language, language],
    [ARGUMENTS.allowed, domains?.allowed],
    [ARGUMENTS.blocked, domains?.blocked],
  ] as const
  for (const [names, value] of values) {
    const argument = names.find(schemaOf)
    if (!argument || value === undefined) continue
    const { enum: choices, type, minimum = 1, maximum = Infinity } = schemaOf(argument) ?? {}
    if ((Array.isArray(choices) && !choices.includes(value)) || (type === 'string' && typeof value !== 'string'))
      continue
    input[argument] = typeof value === 'number' ? Math.max(Number(minimum), Math.min(value, Number(maximum))) : value
  }
  return { ...input, ...params }
}

/** Reads structured content, JSON text, resources, `Title:` records or Markdown links. Other text is a failure. */
export function toolResults({ structuredContent, content = [] }: CallToolResult): SearchResult[] {
  const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []))
  const resources = content.flatMap((block): unknown[] => {
    if (block.type === 'resource') return [block.resource]
    return block.type === 'resource_link' ? [block] : []
  })
  const lists = texts.map((text) => listIn(parseObject(`{"results":${text}}`))).filter((list) => list !== undefined)
  const rows =
    listIn(structuredContent) ?? (lists.length > 0 ? lists.flat() : undefined) ?? (resources[0] ? resources : undefined)
  if (rows) return readResults(rows, pickFields)
  const text = texts.join('\n\n')
  const records = readRecords(text)
  if (records.length > 0) return records
  if (saysNoResults(text) || (content.length === 0 && !structuredContent)) return []
  const links = readLinks(text)
  if (links.length > 0) return links
  throw new EngineFailure('sent text with no search results in it. Its tool must give a URL for each result')
}

function listIn(value: unknown, depth = 0): unknown[] | undefined {
  if (Array.isArray(value)) return value.every(isObject) ? value : undefined
  if (!isObject(value) || depth > MAX_NESTING) return undefined
  const list = LISTS.map((name) => listIn(value[name], depth + 1)).find(Boolean)
  // A failure may come with an empty list beside it.
  if (value.error && !list?.length) return undefined
  const row = pickFields(value)
  return list ?? (row.url && (row.title || row.snippet) ? [value] : undefined)
}

function pickFields(row: JsonObject) {
  const first = (names: string[]) => names.map((name) => textOf(row[name])).find(Boolean)
  const url = first(FIELDS.url) ?? (typeof row.id === 'number' ? String(row.id) : undefined)
  return { url, title: first(FIELDS.title), snippet: first(FIELDS.snippet), date: first(FIELDS.date) }
}

/** Only a link that opens a list item or a heading is a result: one inside a sentence may be a notice to sign up. */
function readLinks(text: string): SearchResult[] {
  const parts = text.split(/^(?:[-*]|\d+\.|#+) \**\[([^\]\n]{1,500})\]\((\S{1,2048})\)\**/m)
  const results: SearchResult[] = []
  for (let at = 1; at < parts.length; at += 3) {
    const [title = '', url = '', rest = ''] = parts.slice(at, at + 3)
    results.push({ title, url, snippet: rest.replace(/^[\s:–—-]+/, '').trim() })
  }
  return results
}
