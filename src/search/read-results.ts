import { isObject, type JsonObject } from '../conversation/json.ts'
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

/** A string, or the strings of a list as paragraphs. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value
  return Array.isArray(value) ? value.filter((part) => part && typeof part === 'string').join('\n\n') : ''
}

/** The `Title:`, `URL:` and text records that MCP search tools write for a model. */
export function readRecords(text: string): SearchResult[] {
  // A snippet may hold `---` and `title:` lines of its own, so only a title with an address under it starts a record.
  return text
    .split(
      /^(?=Title: .*\r?\n(?:(?:Description|Snippet|Content|Author|Published[ \w]*|ID): .*\r?\n){0,4}(?:URL|Link): )/m,
    )
    .flatMap((record) => {
      const field = (name: string) => {
        const value = new RegExp(`^(?:${name}): (.*)`, 'm').exec(record)?.[1]?.trim()
        return value === 'N/A' ? undefined : value
      }
      const url = record.startsWith('Title: ') && field('URL|Link')
      if (!url) return []
      const date = field('Published[ \\w]*')
      const body = record
        .split(/^(?:Highlights|Text|Description|Snippet|Content):/m)
        .slice(1)
        .join('')
      const snippet = body
        .replace(`\nURL: ${url}`, '')
        .trim()
        .replace(/\n---$/, '')
        .trim()
      return [{ title: field('Title') ?? '', url, snippet, ...(date && { date }) }]
    })
}

export const saysNoResults = (text: string) =>
  /^\W{0,8}no (\w+ ){0,2}(results?|matches|documents|hits)\b/i.test(text.trimStart())
