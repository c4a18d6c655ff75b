const BYTES_FOR_EACH_VALUE = 16

/** About how much memory a JSON value takes. It reads no string, so a page of megabytes costs no more than a word. */
export function sizeOfJson(value: unknown): number {
  if (typeof value === 'string') return BYTES_FOR_EACH_VALUE + 2 * value.length
  let size = BYTES_FOR_EACH_VALUE
  if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) size += sizeOfJson(item)
  return size
}

/** A deep copy that shares the strings, where `structuredClone` would copy every character. */
export function copyJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(copyJson) as T
  const copy = { ...value }
  for (const key in copy) copy[key] = copyJson(copy[key])
  return copy
}
