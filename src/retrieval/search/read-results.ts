import { isObject, type JsonObject } from '../../core/json.ts'
import type { SearchResult } from './engine.ts'
import { unrecognised } from './engine-failure.ts'

type Row = { [Field in keyof SearchResult]?: unknown }

/** The results in a reply's list. Anything but a list, or a list with no address in it, is a failure. */
export function readResults(list: unknown, pick: (row: JsonObject) => Row): SearchResult[] {
  if (!Array.isArray(list)) throw unrecognised()
  const results: SearchResult[] = []
  for (const row of list) {
    if (!isObject(row)) continue
    const { url, title, snippet, date } = pick(row)
    if (typeof url !== 'string' || !url) continue
    const result: SearchResult = { title: textOf(title), url, snippet: textOf(snippet) }
    if (date && typeof date === 'string') result.date = date
    results.push(result)
  }
  if (results.length === 0 && list.length > 0) throw unrecognised()
  return results
}

export function textOf(value: unknown): string {
  if (typeof value === 'string') return value
  return Array.isArray(value) ? value.filter((part) => part && typeof part === 'string').join('\n\n') : ''
}

/** A snippet may hold `---` and `Title:` lines of its own, so only a title with an address close under it counts. */
const RECORD_START = /^(?=Title: .*\n(?:(?:Description|Snippet|Content|Author|ID): .*\n){0,3}(?:URL|Link): )/m
const FIELD =
  /^(?:(?<title>Title)|(?<url>URL|Link)|(?<date>Published(?: Date)?|Date)|(?<snippet>Highlights|Text|Description|Snippet|Content)|Author|ID|Score):/

/** The records of `Title:`, `URL:` and text that MCP search tools write for a model. */
export function readRecords(text: string): SearchResult[] {
  const records = text.replaceAll('\r\n', '\n').split(RECORD_START)
  return records.filter((record) => record.startsWith('Title: ')).flatMap(readRecord)
}

function readRecord(record: string): SearchResult[] {
  const fields: Record<string, string> = {}
  const body: string[] = []
  for (const line of record.split('\n')) {
    // Past the address and the start of the text, a line that looks like a field is the page's own.
    const field = body.length > 0 && fields.url ? null : FIELD.exec(line)
    const name = Object.entries(field?.groups ?? {}).find(([, label]) => label)?.[0]
    const value = field ? line.slice(field[0].length).trim() : line
    if (!field || name === 'snippet') body.push(value)
    else if (name && value !== 'N/A') fields[name] ??= value
  }
  const { title = '', url, date } = fields
  const snippet = body
    .join('\n')
    .trim()
    .replace(/(?:^|\n)---$/, '')
    .trim()
  return url ? [{ title, url, snippet, ...(date && { date }) }] : []
}

/** Whether a tool's text says that nothing matched, and names no error outside the query that it may quote. */
export const saysNoResults = (text: string) =>
  /^\W{0,8}no (\w+ ){0,2}(results?|matches|documents|hits)\b/i.test(text.trimStart()) &&
  !/\b(limit|quota|error|fail|unavailable|timed? ?out)/i.test(text.replace(/(["'`]).{0,2000}\1/, ''))
