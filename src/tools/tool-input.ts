import { DoornoteError } from '../core/error.ts'
import { type JsonObject, parseObject } from '../core/json.ts'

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

/** The items of a list of texts that is itself written as text, in JSON or with Python's quotes. */
function listIn(text: string): unknown[] | undefined {
  if (!/^\s*\[\s*["']/.test(text)) return undefined
  const parse = (json: string) => parseObject(`{"list":${json}}`)?.list
  const list = parse(text) ?? parse(text.replaceAll("'", '"'))
  return Array.isArray(list) ? list : undefined
}

/** The argument `query`. An engine would take a list for one odd phrase, so the model is told to split it. */
export function requiredQuery(input: JsonObject): string {
  const query = (typeof input.query === 'string' && listIn(input.query)) || input.query
  if (!Array.isArray(query) || query.length < 2) return requiredText({ query }, 'query')
  const message = `"query" must be one text, not a list. Nothing was searched. Call the tool once for each of the ${query.length} queries.`
  throw new DoornoteError('invalid_tool_input', message, { param: 'query' })
}

/** A whole number, `min` or more. Models write null, "" or 0 for an argument that they mean to omit. */
export function numberArgument(input: JsonObject, name: string, min: number): number | undefined {
  if (input[name] == null) return undefined
  const value = Math.floor(Number(input[name]))
  if (value >= min) return value
  if (value === 0) return undefined
  throw new DoornoteError('invalid_tool_input', `${name} must be a whole number, ${min} or more.`, { param: name })
}
