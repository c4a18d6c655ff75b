import type { Citation, Source } from '../../core/source.ts'
import { type Claim, readClaim } from '../support/claim-terms.ts'
import { rankSupport } from '../support/rank-support.ts'
import type { SourceMatch } from '../support/source-match.ts'
import { MIN_SURE_WORDS } from '../support/support-features.ts'
import { type IndexedSource, indexSources, type SupportIndex } from '../support/support-index.ts'
import { mainScriptOf } from '../translation/language.ts'

/** A marker is reassigned to a quote that covers this much more of the claim, and over twice as much. */
const CLEARLY_BETTER = 0.4

/** A quote must cover this much of an unmarked sentence to be taken for what that sentence got wrong. */
const MIN_CONFLICT_SHARE = 0.6

const UNKNOWN_SCRIPT = /[\u0370-\u10ff]{3}/

const textOf = ({ passages }: Source) => passages.map(({ text }) => text).join(' ')

/** A poor match says little against a source in another language, or one whose text is unknown. */
function isComparable(source: Source, { folded, script }: Claim): boolean {
  const text = textOf(source)
  return text !== '' && mainScriptOf(text) === script && UNKNOWN_SCRIPT.test(text) === UNKNOWN_SCRIPT.test(folded)
}

function isClearlyBetter(share: number, than: SourceMatch | undefined): boolean {
  const held = than?.inSource ?? 0
  return share - held >= CLEARLY_BETTER && share > 2 * held
}

/**
 * Across languages, a marker moves only from a source with text but no quote, and only to a sure match in that source's
 * language. One in the claim's own language is easier to match, and so proves less.
 */
function isOutdone(
  source: Source,
  own: SourceMatch | undefined,
  best: { source: Source; match: SourceMatch },
): boolean {
  const isAlike = mainScriptOf(textOf(source)) === mainScriptOf(textOf(best.source))
  return own?.match === 'none' && best.match.verdict === 'sure' && isAlike
}

/** A claim that the same quote bears out has corrected the earlier sentence, or stands in contrast to it. */
function withConflict(own: SourceMatch | undefined, earlier: SourceMatch | undefined): SourceMatch | undefined {
  return !earlier || (own?.match === 'found' && own.quote.text.includes(earlier.quote.text)) ? own : earlier
}

function citationOf({ number, url, title, isSnippet, collection }: Source, found?: SourceMatch): Citation {
  const match = found?.match ?? 'none'
  const quote = found && match !== 'none' ? found.quote.text : ''
  return {
    source: number,
    url,
    title,
    quote,
    match,
    ...(isSnippet && { snippet: true }),
    ...(collection && { collection }),
  }
}

const toIndexedSource = ({ title, passages }: Source): IndexedSource => ({
  title,
  context: passages.flatMap(({ context }) => context || []).join(' '),
  texts: passages.map(({ text }) => text),
})

/**
 * Chooses the sources and quotes for the claims of one answer. Checking a marker usually needs only its own source, so
 * there is one index per source as well as one for all of them. Each is built on first use.
 */
export class Attribution {
  readonly #sources: readonly Source[]
  readonly #ownIndexes = new Map<Source, SupportIndex>()
  #index: SupportIndex | undefined
  /** With the unmarked sentences since the last marker, which the next marker is often meant for too. */
  readonly #conflicts = new Map<Source, SourceMatch>()

  constructor(sources: readonly Source[]) {
    this.#sources = sources
  }

  /** Citations of the sources that the model named. With `canMove`, a clearly better source may replace one. */
  named(sentence: string, named: readonly Source[], canMove: boolean): Citation[] {
    const claim = readClaim(sentence)
    const cited = [...new Set(named)].map((source) => ({ source, match: this.#matchOf(source, claim) }))
    const doubted = cited.filter(({ match }) => canMove && isClearlyBetter(1, match))
    const best = doubted.length > 0 ? this.#bestFor(claim) : undefined
    if (best && best.match.verdict !== 'weak' && !named.includes(best.source)) {
      const wrong = doubted.find(({ source, match }) =>
        isComparable(source, claim) ? isClearlyBetter(best.match.inQuote, match) : isOutdone(source, match, best),
      )
      if (wrong) Object.assign(wrong, best)
    }
    const citations = cited.map(({ source, match }) =>
      citationOf(source, withConflict(match, this.#conflicts.get(source))),
    )
    this.#conflicts.clear()
    return citations
  }

  /** Cites a claim that has no marker, but only on a sure match. */
  unnamed(sentence: string): Citation[] {
    const best = this.#bestFor(readClaim(sentence))
    if (!best) return []
    const { source, match } = best
    if (match.match === 'conflict' && match.inQuote >= MIN_CONFLICT_SHARE) this.#conflicts.set(source, match)
    return match.verdict === 'sure' ? [citationOf(source, match)] : []
  }

  /** A marker is never meant for an earlier line. */
  endLine(): void {
    this.#conflicts.clear()
  }

  hasQuote(sentence: string, sources: readonly Source[]): boolean {
    const claim = readClaim(sentence)
    return sources.some((source) => (this.#matchOf(source, claim)?.match ?? 'none') !== 'none')
  }

  #matchOf(source: Source, claim: Claim): SourceMatch | undefined {
    const index = this.#ownIndexes.get(source) ?? indexSources([toIndexedSource(source)])
    this.#ownIndexes.set(source, index)
    return rankSupport(index, claim)[0]
  }

  #bestFor(claim: Claim): { source: Source; match: SourceMatch } | undefined {
    if (claim.words < MIN_SURE_WORDS) return undefined
    this.#index ??= indexSources(this.#sources.map(toIndexedSource))
    const matches = rankSupport(this.#index, claim)
    const match = matches.find(({ verdict }) => verdict === 'sure') ?? matches[0]
    const source = match && this.#sources[match.source]
    return source && { source, match }
  }
}
