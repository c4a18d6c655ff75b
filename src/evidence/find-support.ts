import { readClaim } from './support/claim-terms.ts'
import { rankSupport } from './support/rank-support.ts'
import { indexSources } from './support/support-index.ts'

export interface Support {
  /** An index into the sources that were given. */
  source: number
  /** That source's text from `start` to `end`. */
  text: string
  start: number
  end: number
}

export interface SupportOptions {
  /** Only sure matches: fewer sentences get a source, and fewer get a wrong one. */
  strict?: boolean
}

/**
 * The sources that a sentence seems to come from, best first, each with the sentence or two that fit it best. Empty
 * when nothing fits. A source may be in another language. One that differs in a number, a date or a negation is left out.
 * Words are matched, so a result does not prove that the sentence is true.
 *
 * @example
 * findSupport('Seoul has 9.4 million residents.', [{ title: 'Seoul', text: 'It is old. Seoul has 9.4 million residents.' }])
 * // [{ source: 0, text: 'Seoul has 9.4 million residents.', start: 11, end: 43 }]
 */
export function findSupport(
  sentence: string,
  sources: readonly { title: string; text: string }[],
  { strict = false }: SupportOptions = {},
): Support[] {
  const index = indexSources(sources.map(({ title, text }) => ({ title, texts: [text] })))
  return rankSupport(index, readClaim(sentence))
    .filter(({ verdict }) => verdict === 'sure' || (verdict === 'likely' && !strict))
    .map(({ source, quote }) => ({ source, ...quote }))
}
