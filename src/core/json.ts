import { excessIn } from './json-excess.ts'

export type JsonObject = Record<string, unknown>

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The object that `text` holds, or undefined where it is not a JSON object or is nested too deeply. */
export function parseObject(text: string): JsonObject | undefined {
  if (excessIn(text)) return undefined
  try {
    const value: unknown = JSON.parse(text)
    return isObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

// For untrusted JSON: a value of another type counts as absent, and so does an empty string.
export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {})
export const objectsIn = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : [])
export const stringIn = (value: unknown) => (typeof value === 'string' && value ? value : undefined)

/** Above any real token count. A larger value could make the store or a metric reject every key's usage. */
const MAX_COUNT = 1e9
export const countIn = (value: unknown) =>
  typeof value === 'number' && value > 0 && value <= MAX_COUNT ? Math.round(value) : 0
