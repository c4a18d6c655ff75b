const MASK = 0xffff

/** Tests for membership in `hashes`. A bitmap of their low bits spares most look-ups, when millions are tested. */
export function hashMatcher(hashes: ReadonlySet<number> | ReadonlyMap<number, unknown>): (hash: number) => boolean {
  const bitmap = new Uint8Array(MASK + 1)
  for (const hash of hashes.keys()) bitmap[hash & MASK] = 1
  return (hash) => bitmap[hash & MASK] === 1 && hashes.has(hash)
}
