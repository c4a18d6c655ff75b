import { hash } from 'node:crypto'

/** A random generator seeded by the labels, so that a run is repeatable in any order of requests. */
export function seededRandom(...labels) {
  let state = hash('sha1', labels.join(' '), 'buffer').readUInt32BE() || 1
  function next() {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    return (state >>> 0) / 2 ** 32
  }
  const below = (count) => Math.floor(next() * count)
  return {
    below,
    chance: (share) => next() < share,
    pick: (list) => list[below(list.length)],
    bytes: (length) => Buffer.from(Array.from({ length }, () => below(256))),
  }
}
