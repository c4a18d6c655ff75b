import { seededRandom } from './random.ts'

const DEPTH = 20_000
const HOLE = '"\\u0000hole"'

/** As JSON text, which can be deeper than `JSON.stringify` will write. */
const ODD_VALUES = [
  ...['null', 'true', '0', '-1', '1.5', '4000000000', '1e999', '""', '" "', '"x"', '"__proto__"', '"constructor"'],
  ...['"\\ud800"', '"a\\r\\nb"', '"data:"', '"http://"', '"dn1_AAAA"', '[]', '[null]', '[[]]', '["x"]', '[{}]', '{}'],
  ...['{"toString":0}', '[{"toString":0}]', '{"type":"x"}', '{"__proto__":{"type":"text"}}', '{"length":4000000000}'],
  '['.repeat(DEPTH) + ']'.repeat(DEPTH),
  `${'{"a":'.repeat(DEPTH)}0${'}'.repeat(DEPTH)}`,
]

function placesIn(holder, path = '') {
  if (typeof holder !== 'object' || holder === null) return []
  return Object.keys(holder).flatMap((key) => [
    { holder, key, path: `${path}/${key}` },
    ...placesIn(holder[key], `${path}/${key}`),
  ])
}

/** `value` as JSON text with one place left out, or holding something odd or another of its own values. */
export function mutate(value, random) {
  const copy = structuredClone(value)
  const places = placesIn(copy)
  if (places.length === 0) return { text: JSON.stringify(copy), change: 'none' }
  const [{ holder, key, path }, other] = [random.pick(places), random.pick(places)]
  if (random.chance(0.08)) {
    if (Array.isArray(holder)) holder.splice(key, 1)
    else delete holder[key]
    return { text: JSON.stringify(copy), change: `${path} left out` }
  }
  const odd = random.chance(0.1) ? JSON.stringify(other.holder[other.key]) : random.pick(ODD_VALUES)
  holder[key] = JSON.parse(HOLE)
  return { text: JSON.stringify(copy).replace(HOLE, () => odd), change: `${path} = ${odd.slice(0, 40)}` }
}

/** How many times more cases to try than CI does, as in `FUZZ=100 FUZZ_SEED=7`. */
export const FUZZ = { times: Number(process.env.FUZZ ?? 1), seed: Number(process.env.FUZZ_SEED ?? 1) }

/** Runs `tryCase(random)`, which returns `[fault, example]` or nothing. Returns the first example of each fault. */
export async function fuzz(name, cases, tryCase) {
  const found = {}
  for (let number = 0; number < cases * FUZZ.times; number++) {
    const [fault, example] = (await tryCase(seededRandom(FUZZ.seed, name, number))) ?? []
    if (fault) found[fault] ??= example
  }
  return found
}
