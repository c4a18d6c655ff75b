import { DoornoteError } from '../core/error.ts'

/** Where a value was written: `file:line` (empty for an object or a variable) and the keys that lead to it. */
export interface SourceLocation {
  line: string
  path: string
}

export const TOP: SourceLocation = { line: '', path: '' }
export const MAX_DEPTH = 64
/** Counted with every alias expanded. */
export const MAX_VALUES = 200_000

type Scalar = string | number | boolean | null

interface ScalarSource {
  /** A value without quotes, as it was typed, so that `4.10` can still be read as text. */
  typed?: string
  /** The variable that the value reads, when that is not set. */
  unset?: string
}

/** A config value with its source location, which it keeps through includes and translation. */
export class Setting {
  readonly value: Scalar | Setting[] | Map<string, Setting>
  readonly location: SourceLocation
  readonly typed: string | undefined
  readonly unset: string | undefined

  constructor(value: Setting['value'], location: SourceLocation, { typed, unset }: ScalarSource = {}) {
    this.value = value
    this.location = location
    this.typed = typed
    this.unset = unset
  }

  get isBlank(): boolean {
    return this.value === null && !this.unset
  }

  get text(): string | undefined {
    return typeof this.value === 'object' ? undefined : (this.typed ?? String(this.value))
  }

  get children(): Setting[] {
    return this.value instanceof Map ? [...this.value.values()] : Array.isArray(this.value) ? this.value : []
  }

  get(key: PropertyKey): Setting | undefined {
    if (Array.isArray(this.value)) return typeof key === 'number' ? this.value[key] : undefined
    return this.value instanceof Map ? this.value.get(String(key)) : undefined
  }

  /** The setting at `path`, or the nearest one above it. */
  near(...path: PropertyKey[]): Setting {
    const [key, ...rest] = path
    return (key === undefined ? undefined : this.get(key)?.near(...rest)) ?? this
  }

  entries(): [string, Setting][] {
    if (this.value instanceof Map) return [...this.value]
    if (this.value === null) return []
    throw this.error('must be a map. Write "key: value" lines under it, with a space after each colon')
  }

  /** A single value counts as a list of one. */
  items(): Setting[] {
    return Array.isArray(this.value) ? this.value : this.isBlank ? [] : [this]
  }

  /** The text of each item, for comparing two lists. */
  texts(): (string | undefined)[] {
    return this.items().map(({ text }) => text)
  }

  /** This map with some keys set, or removed by `undefined`. */
  with(changes: Record<string, unknown>): Setting {
    return toSetting(new Map<string, unknown>([...this.entries(), ...Object.entries(changes)]), this.location)
  }

  /** The setting at `key`, unless nothing was written there. */
  given(key: string): Setting | undefined {
    const setting = this.get(key)
    return setting?.isBlank ? undefined : setting
  }

  mapScalars(change: (scalar: Setting) => Setting): Setting {
    const { value, location } = this
    if (typeof value !== 'object' || value === null) return change(this)
    const changed = Array.isArray(value)
      ? value.map((item) => item.mapScalars(change))
      : new Map([...value].map(([key, item]) => [key, item.mapScalars(change)]))
    return new Setting(changed, location)
  }

  /** `file:line: path message.` */
  format(message: string): string {
    return formatAt(this.location, message)
  }

  error(message: string): DoornoteError {
    return errorAt(this.location, message)
  }
}

function formatAt({ line, path }: SourceLocation, message: string): string {
  const sentence = `${line && `${line}: `}${path || 'the config'} ${message}${/[.?]$/.test(message) ? '' : '.'}`
  // Names come from the file, and a message must stay one line in a log.
  return sentence.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`)
}

export function errorAt(location: SourceLocation, message: string): DoornoteError {
  return new DoornoteError('invalid_config', formatAt(location, message))
}

export function pathTo(parent: string, key: string | number): string {
  if (typeof key === 'number') return `${parent}[${key}]`
  return parent ? `${parent}.${key}` : key
}

/** Plain data as settings. Those that it already holds keep their own locations, and `undefined` is left out. */
export function toSetting(data: unknown, location: SourceLocation, depth = 0): Setting {
  if (data instanceof Setting) return data
  if (depth > MAX_DEPTH)
    throw errorAt(location, `is nested more than ${MAX_DEPTH} deep. Check that it does not contain itself`)
  const below = (key: string | number, item: unknown) =>
    toSetting(
      item,
      { line: location.line, path: location.line ? location.path : pathTo(location.path, key) },
      depth + 1,
    )
  if (typeof data === 'string' || typeof data === 'number' || typeof data === 'boolean')
    return new Setting(data, location)
  if (data === null || data === undefined) return new Setting(null, location)
  if (data instanceof URL) return new Setting(data.href, location)
  if (typeof data !== 'object') throw errorAt(location, `is a ${typeof data}. Give text, a number, a list or an object`)
  if (Array.isArray(data)) {
    const items = data.map((item, index) => below(index, item))
    return new Setting(items, location)
  }
  const entries: [string, unknown][] = data instanceof Map ? [...data] : Object.entries(data)
  const given = entries.filter(([, item]) => item !== undefined)
  return new Setting(new Map(given.map(([key, item]) => [key, below(key, item)])), location)
}

/** Stops counting above `limit`. */
export function countValues(setting: Setting, limit: number): number {
  let count = 1
  for (const child of setting.children) if (count <= limit) count += countValues(child, limit - count)
  return count
}

/** The first value in `setting` that reads a variable which is not set. */
export function findUnset(setting: Setting): Setting | undefined {
  if (setting.unset) return setting
  for (const child of setting.children) {
    const found = findUnset(child)
    if (found) return found
  }
  return undefined
}

export function readsUnset({ unset }: Setting): string {
  return `reads ${unset}, which is not set or is empty`
}
