import { DoornoteError } from '../core/error.ts'
import type { JsonObject } from '../core/json.ts'

/** The text argument `name`. Small models also wrap it in a list, or give a source's number as a number. */
export function textArgument(input: JsonObject, name: string): string | undefined {
  const value = input[name]
  const single: unknown = Array.isArray(value) ? value[0] : value
  return typeof single === 'string' || typeof single === 'number' ? String(single).trim() || undefined : undefined
}

export function requiredText(input: JsonObject, name: string): string {
  const text = textArgument(input, name)
  if (text) return text
  throw new DoornoteError('invalid_tool_input', `The arguments must be a JSON object with the text "${name}".`)
}

/** A whole number, `min` or more. Models write null, "" or 0 for an argument that they mean to omit. */
export function numberArgument(input: JsonObject, name: string, min: number): number | undefined {
  if (input[name] == null) return undefined
  const value = Math.floor(Number(input[name]))
  if (value >= min) return value
  if (value === 0) return undefined
  throw new DoornoteError('invalid_tool_input', `${name} must be a whole number, ${min} or more.`, { param: name })
}
