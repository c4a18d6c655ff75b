import type { SupportIndex } from './support-index.ts'
import { queryTermsOf } from './terms.ts'

export interface Fit {
  source: number
  /** The share of the claim's words that the quote holds. */
  coverage: number
  verdict: 'sure' | 'likely' | 'weak'
  quote: { text: string; start: number; end: number }
}

/** The sources that share words with a claim, best first. */
export function rankSupport(index: SupportIndex, claim: string): Fit[] {
  const terms = [...new Set(queryTermsOf(claim))]
  const scores = new Map<number, number>()
  for (const term of terms)
    for (const unit of index.unitsWith(term)) scores.set(unit, (scores.get(unit) ?? 0) + 1 / terms.length)
  const fits = new Map<number, Fit>()
  for (const [at, coverage] of [...scores].sort((a, b) => b[1] - a[1])) {
    const unit = index.units[at]
    if (!unit || unit.text < 0 || fits.has(unit.source)) continue
    const { source, start, end } = unit
    const text = index.sources[source]?.texts[unit.text]?.slice(start, end) ?? ''
    const verdict = coverage > 0.7 && terms.length > 2 ? 'sure' : coverage > 0.3 && terms.length > 1 ? 'likely' : 'weak'
    fits.set(source, { source, coverage, verdict, quote: { text, start, end } })
  }
  return [...fits.values()]
}
