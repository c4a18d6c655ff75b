const STRING = String.raw`"[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*)*"`
const SCALAR = String.raw`${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|null|true|false`
/** As deep as the delta of a Chat Completions chunk. */
const LEVELS = 4
/** A longer text could overflow the matcher's stack, and is rare. */
const MAX_LENGTH = 8192

const listOf = (entry: string, close: string) => `(?:${entry}(?:, ?(?!${close})|(?=${close})))*${close}`
const objectOf = (levels: number) => `\\{${listOf(`${STRING}: ?${anyOf(levels - 1)}`, '\\}')}`

function anyOf(levels: number): string {
  return levels === 0 ? `(?:${SCALAR})` : `(?:${SCALAR}|${objectOf(levels)}|\\[${listOf(anyOf(levels - 1), '\\]')})`
}

const PLAIN_JSON = new RegExp(`^${objectOf(LEVELS)}$`)

/**
 * True if an event's data is certainly a JSON object on one line, so that it can be forwarded without parsing. False
 * does not mean invalid. With `JSON.parse` here, a passed-through stream misses its CPU target (docs/benchmarks.md).
 */
export const isPlainJson = (data: string) => data.length <= MAX_LENGTH && PLAIN_JSON.test(data)
