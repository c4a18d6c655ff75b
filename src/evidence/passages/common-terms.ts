import levels from './common-terms.json' with { type: 'json' }

/** Built on first use, to keep start-up short. */
let levelOf: ReadonlyMap<string, number> | undefined

/**
 * How rare a term is in general text, in bits. Search results all repeat the query's subject, so by their own counts
 * alone it would seem to matter less than `use` or `name`.
 */
export function generalIdf(term: string): number {
  levelOf ??= new Map(levels.flatMap((terms, level) => terms.split(' ').map((each) => [each, level] as const)))
  return (levelOf.get(term) ?? levels.length + 1) + 0.5
}
