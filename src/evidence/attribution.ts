import type { Citation, Source } from '../conversation/source.ts'
import { type Fit, rankSupport } from './rank-support.ts'
import { indexSources, type SupportIndex } from './support-index.ts'

/** With less of the claim's words than this, a sentence is no quote for it. */
const QUOTABLE_COVERAGE = 0.25
/** A marker moves to a source that holds this much more of the claim, and over twice as much. */
const CLEARLY_BETTER = 0.4

const SCRIPTS = [/[가-힣\u1100-\u11ff]+/g, /[\u3041-\u9fff]+/g, /[\u0400-\u04ff]+/g]
const SCRIPT_SAMPLE = 600
const SCRIPT_SHARE = 0.1

/** Which script beside Latin a text is written in, or -1. */
function scriptOfText(text: string): number {
  const sample = text.slice(0, SCRIPT_SAMPLE)
  return SCRIPTS.findIndex((script) => sample.replace(script, '').length < sample.length * (1 - SCRIPT_SHARE))
}

const textOf = ({ title, passages }: Source) => passages.map(({ text }) => text).join(' ') || title

function citationOf({ number, url, title }: Source, fit?: Fit): Citation {
  return { source: number, url, title, quote: fit && fit.coverage >= QUOTABLE_COVERAGE ? fit.quote.text : title }
}

/** Chooses the sources and quotes for the claims of one answer. The sources are indexed when first needed. */
export class Attribution {
  readonly #sources: readonly Source[]
  #index: SupportIndex | undefined

  constructor(sources: readonly Source[]) {
    this.#sources = sources
  }

  /** Citations of the sources that the model named. With `canMove`, one may give way to a clearly better source. */
  named(claim: string, named: readonly Source[], canMove: boolean): Citation[] {
    const fits = this.#fits(claim)
    const sources = [...new Set(named)]
    const [best, bestFit] = [...fits][0] ?? []
    if (canMove && best && bestFit && bestFit.verdict !== 'weak' && !sources.includes(best)) {
      const wrong = sources.findIndex((source) => {
        const coverage = fits.get(source)?.coverage ?? 0
        const isWorse = bestFit.coverage - coverage >= CLEARLY_BETTER && bestFit.coverage > 2 * coverage
        // Words cannot show how well a source in another language fits.
        return isWorse && source.passages.length > 0 && scriptOfText(textOf(source)) === scriptOfText(claim)
      })
      if (wrong >= 0) sources[wrong] = best
    }
    return sources.map((source) => citationOf(source, fits.get(source)))
  }

  /** The citation of a claim that names no source: one on a sure match, else none. */
  unnamed(claim: string): Citation[] {
    const [first] = this.#fits(claim)
    return first?.[1].verdict === 'sure' ? [citationOf(...first)] : []
  }

  hasQuote(claim: string, sources: readonly Source[]): boolean {
    const fits = this.#fits(claim)
    return sources.some((source) => (fits.get(source)?.coverage ?? 0) >= QUOTABLE_COVERAGE)
  }

  #fits(claim: string): Map<Source, Fit> {
    this.#index ??= indexSources(
      this.#sources.map(({ title, passages }) => ({
        title: passages.reduce((all, { context }) => (context ? `${all} ${context}` : all), title),
        texts: passages.map(({ text }) => text),
      })),
    )
    const fits = new Map<Source, Fit>()
    for (const fit of rankSupport(this.#index, claim)) {
      const source = this.#sources[fit.source]
      if (source) fits.set(source, fit)
    }
    return fits
  }
}
