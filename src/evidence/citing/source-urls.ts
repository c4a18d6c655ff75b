import { unescape as decodePercents } from 'node:querystring'
import type { Source } from '../../core/source.ts'

export interface SourceUrls {
  /** The most characters that a source's URL can take as a model writes it. */
  longest: number
  sourceAt(url: string): Source | undefined
  /** The source whose URL a run of characters begins with, where the rest is punctuation or a particle. */
  sourceLeading(run: string): { source: Source; length: number } | undefined
}

/** Room for a fragment or a tracking parameter that the model added. */
const SLACK = 96
const ESCAPED_CHARACTER = 9

const PARTICLE =
  /^(?:에서?|으?로|[을를은는이가와과의도]|이?[나랑며고]|입니다|이다|예요|이에요|참[고조])(?:[는도의]|부터)?(?![가-힣])/
const PUNCTUATION = /^(?:[.,;:!?'*_~]*(?:$|[)\]|[`]|[^\0-~\p{L}])|[.,;:!?]+(?:\p{L}(?<![a-z])|https?:)|\([^\0-~])/iu
const ASCII_WORD = /[a-z\d]/i

/** Normalises a URL, so that it still matches after a model retypes it. */
function keyOf(url: string): string {
  return decodePercents(url.replace(/#(?![/!]).*|[?&]utm_\w+=[\w.-]*/g, ''))
    .replace(/^https?:\/\/(?:www\.)?([^/?]*)/i, (_, host: string) => host.toLowerCase())
    .replace(/\/$/, '')
    .normalize('NFC')
}

function canEndAt(run: string, end: number): boolean {
  const next = run.charAt(end)
  if (ASCII_WORD.test(next)) return false
  const rest = run.slice(end)
  return PUNCTUATION.test(rest) || (next > '~' && (ASCII_WORD.test(run.charAt(end - 1)) || PARTICLE.test(rest)))
}

export function sourceUrls(sources: readonly Source[]): SourceUrls {
  const exact = new Map(sources.map((source) => [source.url, source]))
  let byKey: Map<string, Source> | undefined

  function sourceAt(url: string): Source | undefined {
    if (exact.has(url)) return exact.get(url)
    byKey ??= new Map(sources.toReversed().map((source) => [keyOf(source.url), source]))
    return byKey.get(keyOf(url))
  }

  function sourceLeading(run: string) {
    for (let length = run.length; length > 'http://'.length; length--) {
      if (!canEndAt(run, length)) continue
      const url = run.slice(0, length)
      // Whatever follows a # is ignored, so a full stop there would pass as a part of the URL.
      const source = /#.*[^\p{L}\p{N}]$|[.]$/u.test(url) ? exact.get(url) : sourceAt(url)
      if (source) return { source, length }
    }
    return undefined
  }

  const lengths = sources.map(({ url }) => url.length + ESCAPED_CHARACTER * url.replace(/[!-~]+/g, '').length)
  return { longest: Math.max(0, ...lengths) + SLACK, sourceAt, sourceLeading }
}
