import { DoornoteError } from '../core/error.ts'
import { textOf } from '../core/message.ts'
import type { FetchDeclaration, UrlSource } from '../core/tool.ts'
import type { ToolContext } from './server-tool.ts'

export interface KnownUrl {
  /** As it was recorded, not as the model wrote it. */
  url: string
  publicOnly: boolean
}

const FULL_URL = /https?:\/\/[^\s<>"`\\]+/gi
const TYPED_URL = /(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,10}[a-z]{2,24}(?::\d+)?(?:\/[^\s<>"`]*)?/gi

/** Spellings of one address compare equal. */
function comparable(url: string): string | undefined {
  if (!URL.canParse(url)) return undefined
  const { host, pathname, search } = new URL(url)
  return host + pathname.replace(/\/$/, '') + search
}

/** Prose does not say where a URL ends: at a bracket, before a full stop, or before a Korean particle. */
function readings(match: string): string[] {
  const trimmed = (url: string) => url.replace(/[.,;:!?'*_)\]}]{1,9}$/, '')
  const beforeHangul = match.replace(/[^!-~].*/, '')
  const closing = match.indexOf(')')
  const inLink = closing < 0 ? [] : [match.slice(0, closing), match.slice(0, closing + 1)]
  return [trimmed(match), match, trimmed(beforeHangul), ...inLink]
}

function urlIn(text: string, wanted: string, typed = false): string | undefined {
  const full = (text.replaceAll('\\/', '/').match(FULL_URL) ?? []).flatMap(readings)
  const bare = typed ? (text.match(TYPED_URL) ?? []).flatMap((match) => readings(`https://${match}`)) : []
  return [...full, ...bare].find((url) => comparable(url) === wanted)
}

function admits(source: UrlSource = 'all', tool = ''): boolean {
  if (typeof source === 'string') return source === 'all'
  return 'only' in source ? source.only.includes(tool) : !source.except.includes(tool)
}

/**
 * The address behind what the model asked for: a source's number, or a URL that it was shown. The model never gets to
 * write an address itself, so it cannot carry a secret out in one.
 */
export function knownUrl(asked: string, { urlSources = {} }: FetchDeclaration, context: ToolContext): KnownUrl {
  const number = /^\[?(\d{1,4})\]?$/.exec(asked)?.[1]
  const written = number ? (context.registry.get(Number(number))?.url ?? '') : asked
  const url = /^[a-z][a-z0-9+.-]*:(?!\d)/i.test(written) ? written : `https://${written}`
  const wanted = /^https?:/i.test(url) ? comparable(url) : undefined
  if (!wanted) throw new DoornoteError('invalid_url', 'Give the number of a web source, or an http(s) URL.')

  const callNames = new Map<string, string>()
  let linked: KnownUrl | undefined
  for (const { role, parts } of context.messages()) {
    const typed = role === 'user' && urlSources.userInput !== 'none' && urlIn(textOf(parts), wanted, true)
    if (typed) return { url: typed, publicOnly: false }
    for (const part of parts) {
      if (part.type === 'tool_call') callNames.set(part.id, part.name)
      if (part.type === 'tool_result' && admits(urlSources.clientResults, callNames.get(part.callId))) {
        const given = urlIn(textOf(part.content), wanted)
        if (given) return { url: given, publicOnly: false }
      }
      // What code printed is the model's own writing, so only sources count.
      if (part.type !== 'server_result' || !admits(urlSources.serverResults, part.tool)) continue
      for (const source of part.sources) {
        const trusted = source.private === true
        if (comparable(source.url) === wanted) {
          return { url: source.url, publicOnly: !trusted && context.services.searcher.isKeyless }
        }
        const link = urlIn(source.passages.map(({ text }) => text).join('\n'), wanted)
        if (link && (trusted || !linked)) linked = { url: link, publicOnly: !trusted }
      }
    }
  }
  if (linked) return linked
  throw new DoornoteError(
    'url_not_in_context',
    'That URL was not given by the user or by an earlier result, so it cannot be fetched. Search for it first.',
  )
}
