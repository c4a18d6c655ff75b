import { DoornoteError } from '../core/error.ts'

/** Where a value was written: `file:line` (empty for an object or a variable) and the keys that lead to it. */
export interface Place {
  line: string
  path: string
}

export const TOP: Place = { line: '', path: '' }
export const MAX_DEPTH = 64
/** Counted with every alias written out. */
export const MAX_VALUES = 200_000

type Scalar = string | number | boolean | null

interface Spelling {
  /** A value without quotes, as it was typed, so that `4.10` can still be read as text. */
  typed?: string
  /** The variable that the value reads, when that is not set. */
  unset?: string
}

/** A value of the config that remembers its place, through includes and translation. */
export class Setting {
  readonly value: Scalar | Setting[] | Map<string, Setting>
  readonly place: Place
  readonly typed: string | undefined
  readonly unset: string | undefined

  constructor(value: Setting['value'], place: Place, { typed, unset }: Spelling = {}) {
    this.value = value
    this.place = place
    this.typed = typed
    this.unset = unset
  }

  /** Nothing was written after the key. */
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
    throw this.fault('must be a map. Write "key: value" lines under it, with a space after each colon')
  }

  /** A single value counts as a list of one. */
  items(): Setting[] {
    return Array.isArray(this.value) ? this.value : this.isBlank ? [] : [this]
  }

  /** This map with some keys set, or removed by `undefined`. */
  with(changes: Record<string, unknown>): Setting {
    return toSetting(new Map<string, unknown>([...this.entries(), ...Object.entries(changes)]), this.place)
  }

  /** The setting at `key`, unless nothing was written there. */
  given(key: string): Setting | undefined {
    const setting = this.get(key)
    return setting?.isBlank ? undefined : setting
  }

  /** The same tree, with each scalar changed. */
  mapScalars(change: (scalar: Setting) => Setting): Setting {
    const { value, place } = this
    if (typeof value !== 'object' || value === null) return change(this)
    const changed = Array.isArray(value)
      ? value.map((item) => item.mapScalars(change))
      : new Map([...value].map(([key, item]) => [key, item.mapScalars(change)]))
    return new Setting(changed, place)
  }

  /** `file:line: path words.` */
  say(words: string): string {
    return sayAt(this.place, words)
  }

  fault(words: string): DoornoteError {
    return faultAt(this.place, words)
  }
}

function sayAt({ line, path }: Place, words: string): string {
  const sentence = `${line && `${line}: `}${path || 'the config'} ${words}${/[.?]$/.test(words) ? '' : '.'}`
  // Names come from the file, and a message must stay one line in a log.
  return sentence.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`)
}

export function faultAt(place: Place, words: string): DoornoteError {
  return new DoornoteError('invalid_config', sayAt(place, words))
}

export function pathTo(parent: string, key: string | number): string {
  if (typeof key === 'number') return `${parent}[${key}]`
  return parent ? `${parent}.${key}` : key
}

/** Plain data as settings. Those that it already holds keep their own places, and `undefined` is left out. */
export function toSetting(data: unknown, place: Place, depth = 0): Setting {
  if (data instanceof Setting) return data
  if (depth > MAX_DEPTH)
    throw faultAt(place, `is nested more than ${MAX_DEPTH} deep. Check that it does not hold itself`)
  const below = (key: string | number, item: unknown) =>
    toSetting(item, { line: place.line, path: place.line ? place.path : pathTo(place.path, key) }, depth + 1)
  if (typeof data === 'string' || typeof data === 'number' || typeof data === 'boolean') return new Setting(data, place)
  if (data === null || data === undefined) return new Setting(null, place)
  if (data instanceof URL) return new Setting(data.href, place)
  if (typeof data !== 'object') throw faultAt(place, `is a ${typeof data}. Give text, a number, a list or an object`)
  if (Array.isArray(data)) {
    const items = data.map((item, index) => below(index, item))
    return new Setting(items, place)
  }
  const entries: [string, unknown][] = data instanceof Map ? [...data] : Object.entries(data)
  const given = entries.filter(([, item]) => item !== undefined)
  return new Setting(new Map(given.map(([key, item]) => [key, below(key, item)])), place)
}

/** Stops counting once it is past `most`. */
export function countValues(setting: Setting, most: number): number {
  let count = 1
  for (const child of setting.children) if (count <= most) count += countValues(child, most - count)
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
