import { DoornoteError } from '../../core/error.ts'
import { type Message, textOf } from '../../core/message.ts'
import type { TurnRequest } from '../../core/request.ts'
import type { Source } from '../../core/source.ts'
import type { ServerToolName, UrlSource } from '../../core/tool.ts'
import { hashRouteOf } from '../../retrieval/pages/page-url.ts'
import type { ToolServices } from '../retrieve.ts'
import type { SourceRegistry } from '../source-registry.ts'
import type { ShownUrl } from './model-history.ts'

export interface Conversation {
  request: Pick<TurnRequest, 'serverTools' | 'messages'> & {
    /** Set where `messages` lacks what the model wrote, because the client runs the loop. */
    isPartial?: boolean
  }
  /** The conversation so far, this turn's results included. */
  messages(): readonly Message[]
  registry: SourceRegistry
  services: ToolServices
}

/** A URL as it stands in the conversation. `isLink` marks one in a source's text. */
type Mention = ShownUrl & { isLink?: boolean }

const FULL_URL = /(?:https?|doc):\/\/[^\s<>"`\\]+/gi
const TYPED_URL = /(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,10}[a-z]{2,24}(?::\d+)?(?:\/[^\s<>"`]*)?/gi

/** Different spellings of one URL normalize to the same string. */
function normalize(url: string): string | undefined {
  if (!URL.canParse(url)) return undefined
  const parsed = new URL(url)
  return parsed.host + parsed.pathname.replace(/\/$/, '') + parsed.search + hashRouteOf(parsed)
}

/** In prose, a URL may end at a bracket, before a full stop or before a Korean particle. This gives each possibility. */
function possibleUrls(match: string): string[] {
  const trimmed = (url: string) => url.replace(/[.,;:!?'*_)\]}]{1,9}$/, '')
  const beforeHangul = match.replace(/[^!-~].*/, '')
  const closing = match.indexOf(')')
  const inLink = closing < 0 ? [] : [match.slice(0, closing), match.slice(0, closing + 1)]
  return [trimmed(match), match, trimmed(beforeHangul), ...inLink]
}

export const urlsIn = (text: string) => [
  ...new Set(text.match(FULL_URL)?.flatMap((match) => possibleUrls(match)[0] ?? [])),
]

function urlIn(text: string, wanted: string, typed = false): string | undefined {
  const full = (text.replaceAll('\\/', '/').match(FULL_URL) ?? []).flatMap(possibleUrls)
  const bare = typed ? (text.match(TYPED_URL) ?? []).flatMap((match) => possibleUrls(`https://${match}`)) : []
  return [...full, ...bare].find((url) => normalize(url) === wanted)
}

function isAllowed(source: UrlSource = 'all', tool = ''): boolean {
  if (typeof source === 'string') return source === 'all'
  return 'only' in source ? source.only.includes(tool) : !source.except.includes(tool)
}

function mentionsInSource(source: Source, tool: ServerToolName, wanted: string, context: Conversation): Mention[] {
  const url = [source.url, source.requestedUrl].find((each) => each && normalize(each) === wanted)
  const isResult = tool === 'web_search' || tool === 'search_documents'
  if (url) return [{ url, publicOnly: !source.private && context.services.searcher.isKeyless, isGiven: isResult }]
  const link = urlIn(source.passages.map(({ text }) => text).join('\n'), wanted)
  return link ? [{ url: link, publicOnly: !source.private, isLink: true }] : []
}

function* mentionsOf(wanted: string, context: Conversation): Generator<Mention> {
  const { messages, request } = context
  const urlSources = request.serverTools.fetch?.urlSources ?? {}
  const trusted = (url: string | undefined, isGiven = false) => (url ? [{ url, publicOnly: false, isGiven }] : [])
  const callNames = new Map<string, string>()
  for (const { role, parts } of messages()) {
    if (role !== 'assistant' && urlSources.userInput !== 'none')
      yield* trusted(urlIn(textOf(parts), wanted, true), true)
    for (const part of parts) {
      if (part.type === 'tool_call') callNames.set(part.id, part.name)
      else if (part.type === 'tool_result' && isAllowed(urlSources.clientResults, callNames.get(part.callId))) {
        yield* trusted(urlIn(textOf(part.content), wanted))
      } else if (part.type === 'server_result' && isAllowed(urlSources.serverResults, part.tool)) {
        // Only sources count: the model itself wrote whatever its code printed.
        yield* part.sources.flatMap((source) => mentionsInSource(source, part.tool, wanted, context))
      }
    }
  }
}

function isRedirectOfGiven(wanted: string, context: Conversation): boolean {
  return context.registry.all.some(({ url, requestedUrl }) => {
    const requested = requestedUrl && normalize(url) === wanted && normalize(requestedUrl)
    return requested && [...mentionsOf(requested, context)].some(({ isGiven }) => isGiven)
  })
}

/**
 * Resolves a source number, or a URL that the model was shown, to the URL as it was recorded. The model's own spelling
 * is never fetched, so it cannot put a secret into a URL.
 */
export function findShownUrl(target: string, context: Conversation): ShownUrl {
  const number = /^\[?(\d{1,4})\]?$/.exec(target)?.[1]
  const written = number ? (context.registry.get(Number(number))?.url ?? '') : target
  const url = /^[a-z][a-z0-9+.-]*:(?!\d)/i.test(written) ? written : `https://${written}`
  const wanted = /^(?:https?|doc):/i.test(url) ? normalize(url) : undefined
  if (!wanted) throw new DoornoteError('invalid_url', 'Give the number of a source, or an http(s) URL.')

  // A link counts only if nothing else gave the URL, and one in a private source wins over one in a public source.
  const mentions = [...mentionsOf(wanted, context)]
  const best = mentions.find(({ isLink }) => !isLink) ?? mentions.find(({ publicOnly }) => !publicOnly) ?? mentions[0]
  if (best) return { ...best, isGiven: mentions.some(({ isGiven }) => isGiven) || isRedirectOfGiven(wanted, context) }
  const message =
    'That URL was not given by the user or by an earlier result, so it cannot be fetched. Search for it first.'
  throw new DoornoteError('url_not_in_context', message)
}
