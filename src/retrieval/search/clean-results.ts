import type { SearchResult } from './engine.ts'

export const MAX_TITLE_CHARACTERS = 300
export const MAX_SNIPPET_CHARACTERS = 2000
export const MAX_URL_CHARACTERS = 2048
const MAX_DATE_CHARACTERS = 40
const RANK_CONSTANT = 60

/** Controls, and characters that a reader cannot see but a model reads. The joiners that scripts need are kept. */
const INVISIBLE = /[^\P{Cc}\t-\r]|[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu
/** Most text has none of those, and this test of it costs a fraction of the replacement. */
const MAYBE_INVISIBLE = /[^\n -~\u00a0-\u00ac\u00ae-\u200a\u2010-\u2027\u2070-\ud7ff]/
const TRACKING = /^(?:utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id|igshid)(?:=|$)/
/** An address that every URL parser reads the same way, so it can stay as written, Korean letters and all. */
const PLAIN_URL = /^https?:\/\/[\w.:-]+(?:[/?#][!#-;=?-[\]-_a-~가-힣]*)?$/
/** Most addresses: parsing would change nothing in them, so they are not parsed. */
const SIMPLE_URL = /^https?:\/\/((?:www\.)?((?:[a-z\d]+(?:-[a-z\d]+)*\.)+[a-z]+))((?:\/[\w(-][\w().,~-]*)*)\/?$/

const visible = (text: string) => (MAYBE_INVISIBLE.test(text) ? text.replace(INVISIBLE, '').toWellFormed() : text)

export const oneLine = (text: string) =>
  visible(text)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()

function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

/** The first `count` distinct web pages that `allows` lets through, with tidy text and no tracking in their URLs. */
export function cleanResults(raw: readonly SearchResult[], allows: (url: string) => boolean, count: number) {
  const results = new Map<string, SearchResult>()
  for (const { title, url: given, snippet, date } of raw) {
    if (results.size >= count) break
    const page = webPage(given)
    if (!page || results.has(page.identity) || !allows(page.url)) continue
    const result: SearchResult = {
      title: clip(oneLine(title ?? ''), MAX_TITLE_CHARACTERS) || page.host,
      url: page.url,
      snippet: clip(visible(snippet ?? '').trim(), MAX_SNIPPET_CHARACTERS),
    }
    if (date) result.date = clip(oneLine(date), MAX_DATE_CHARACTERS)
    results.set(page.identity, result)
  }
  return [...results.values()]
}

function webPage(given: string): { url: string; host: string; identity: string } | undefined {
  if (typeof given !== 'string' || given.length > MAX_URL_CHARACTERS) return undefined
  const simple = SIMPLE_URL.exec(given)
  if (simple) return { url: given, host: simple[1] ?? '', identity: `${simple[2]}${simple[3]}` }
  const parsed = URL.parse(given)
  if (parsed?.protocol !== 'https:' && parsed?.protocol !== 'http:') return undefined
  const fields = parsed.search.slice(1).split('&')
  const kept = fields.filter((field) => !TRACKING.test(field))
  const plain = kept.length === fields.length && PLAIN_URL.test(given)
  if (!plain) Object.assign(parsed, { search: kept.join('&'), username: '', password: '' })
  const { host, pathname, search, hash } = parsed
  // A fragment names a place in a page, unless it is a script's route.
  const route = hash[1] === '/' || hash[1] === '!' ? hash : ''
  const identity = host.replace(/^www\./, '') + pathname.replace(/\/$/, '') + search + route
  return { url: plain ? given : parsed.href, host, identity }
}

/** Reciprocal rank fusion of cleaned lists: a page that several engines rank well comes first. */
export function mergeByRank(lists: readonly (readonly SearchResult[])[], count: number): SearchResult[] {
  const merged = new Map<string | undefined, { result: SearchResult; score: number }>()
  for (const list of lists) {
    for (const [rank, result] of list.entries()) {
      const identity = webPage(result.url)?.identity
      const earlier = merged.get(identity)
      merged.set(identity, {
        result: { ...result, ...earlier?.result, snippet: earlier?.result.snippet || result.snippet },
        score: (earlier?.score ?? 0) + 1 / (RANK_CONSTANT + rank),
      })
    }
  }
  return [...merged.values()]
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ result }) => result)
}
