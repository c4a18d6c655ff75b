import levels from './common-terms.json' with { type: 'json' }

/** Built on first use, to keep start-up short. */
let levelOf: ReadonlyMap<string, number> | undefined

/**
 * A term's inverse document frequency (IDF) in general text, in bits. All search results repeat the query's subject, so
 * their own counts would rank it below words such as `use` or `name`.
 */
export function generalIdf(term: string): number {
  levelOf ??= new Map(levels.flatMap((terms, level) => terms.split(' ').map((each) => [each, level] as const)))
  return (levelOf.get(term) ?? levels.length + 1) + 0.5
}
