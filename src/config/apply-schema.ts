import * as z from 'zod'
import { didYouMean } from './did-you-mean.ts'
import { findUnset, readsUnset, type Setting } from './setting.ts'
import { asBoolean, asNumber } from './variables.ts'

/** A blank one of these is an error: treating it as absent would allow everything. */
const ALLOW_LISTS = new Set(['allowed_domains', 'models', 'tools'])

/** Other tools' names for our keys. */
const SYNONYMS = new Map([
  ['api_base', 'base_url'],
  ['url', 'base_url'],
  ['key', 'api_key'],
  ['api_key', 'key'],
  ['extra_headers', 'headers'],
  ['max_tokens', 'max_output_tokens'],
  ['num_retries', 'retries'],
  ['provider', 'type'],
])

const EXPECTED: Record<string, string> = {
  string: 'text. Write one value, in quotes if it starts with [ or {',
  number: 'a number. Write digits only, with no unit or separator',
  int: 'a whole number. Remove the fraction',
  boolean: 'true or false. Write one of the two',
}

/** The value that `schema` makes of a setting. An error names the file and line of its cause. */
export function applySchema<Schema extends z.ZodType>(schema: Schema, setting: Setting): z.output<Schema> {
  const unset = findUnset(setting)
  if (unset) throw unset.error(`${readsUnset(unset)}. Set it`)
  // Compiling a validator costs more than the one run that it gets.
  const result = schema.safeParse(coerce(schema, setting), { jitless: true })
  if (result.success) return result.data
  const [issue] = result.error.issues as [z.core.$ZodIssue]
  const at = setting.near(...issue.path)
  const key = issue.path.at(-1)
  const isMissing = typeof key === 'string' && at === setting.near(...issue.path.slice(0, -1))
  if (isMissing) throw at.error(`has no "${key}". Add it`)
  if (at.isBlank) throw at.error('is empty. Give it a value')
  throw at.error(explain(issue, at))
}

function unwrapped(schema: z.core.$ZodType | undefined): z.core.$ZodType | undefined {
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault
  return wraps ? unwrapped(schema.unwrap()) : schema
}

/** Plain data, with each scalar read as the type that its schema expects. */
function coerce(wanted: z.core.$ZodType | undefined, setting: Setting): unknown {
  const schema = unwrapped(wanted)
  const { value, text } = setting
  if (schema instanceof z.ZodUnion) {
    // A union is one value, a list or a map. Its own errors do not say which was meant, so the one that fits is applied alone.
    const fitting =
      (Array.isArray(value) && schema.options.find((option) => option instanceof z.ZodArray)) ||
      schema.options.find((option) => option instanceof z.ZodObject === value instanceof Map)
    if (fitting instanceof z.ZodType) return applySchema(fitting, setting)
  }
  if (schema instanceof z.ZodObject) return coerceObject(schema.shape, setting)
  if (schema instanceof z.ZodArray) {
    if (value instanceof Map) throw setting.error('must be a list. Start each entry with "- "')
    return setting.items().map((item) => coerce(schema.element, item))
  }
  if (schema instanceof z.ZodRecord || value instanceof Map) {
    const each = schema instanceof z.ZodRecord ? schema.valueType : undefined
    const reserved = setting.get('__proto__')
    if (reserved) throw reserved.error('is a reserved name. Choose another')
    const keepsBlanks = each === undefined || each instanceof z.ZodObject
    const entries = setting.entries().filter(([, item]) => keepsBlanks || !item.isBlank)
    return Object.fromEntries(entries.map(([key, item]) => [key, coerce(each, item)]))
  }
  if (Array.isArray(value)) return value.map((item) => coerce(undefined, item))
  switch (schema instanceof z.ZodType && schema.type) {
    case 'number':
      return typeof value === 'string' ? (asNumber(text) ?? value) : value
    case 'boolean':
      return asBoolean(text) ?? value
    case 'enum':
      return value === false ? 'off' : text?.toLowerCase()
    case 'string':
      return text
    default:
      return value
  }
}

function coerceObject(shape: z.core.$ZodShape, setting: Setting): unknown {
  const entries = setting.entries().flatMap(([key, item]) => {
    if (!Object.hasOwn(shape, key)) throw unknownKey(key, item, Object.keys(shape))
    if (!item.isBlank) return [[key, coerce(shape[key], item)]]
    if (ALLOW_LISTS.has(key) && unwrapped(shape[key]) instanceof z.ZodArray) {
      throw item.error('has nothing after it. List what is allowed, write [] to allow nothing, or remove the key')
    }
    return []
  })
  return Object.fromEntries(entries)
}

function unknownKey(key: string, item: Setting, known: string[]): Error {
  const synonym = known.find((name) => name === SYNONYMS.get(key))
  const hint = didYouMean(synonym ?? key, known)
  if (hint) return item.error(`is not a setting.${hint}`)
  const anchors = item.location.path === key ? '. A key that only holds anchors must start with x-' : ''
  return item.error(`is not a setting. Check its indentation; the settings here are ${known.join(', ')}${anchors}`)
}

/** Never quotes the value, which may be a secret. */
function explain(issue: z.core.$ZodIssue, at: Setting): string {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${EXPECTED[issue.expected] ?? issue.expected}`
    case 'invalid_value': {
      const choices = issue.values.map(String)
      return `must be one of ${choices.join(', ')}.${didYouMean(at.text ?? '', choices) || ' Choose one'}`
    }
    case 'invalid_format':
      return 'is not a web address. Write a URL that starts with http:// or https://'
    case 'invalid_key':
      return 'is not the name of a header. Use letters, digits and hyphens'
    case 'too_small':
      if (issue.origin !== 'string')
        return `is too small. Give ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
      return issue.minimum === 1
        ? 'is empty. Give it a value'
        : `is too short. Use at least ${issue.minimum} characters`
    case 'too_big':
      return `is too large. Give at most ${issue.maximum}`
    default:
      return `cannot be used: ${issue.message}`
  }
}
