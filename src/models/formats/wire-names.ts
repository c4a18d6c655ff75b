import { createHash } from 'node:crypto'

const MAX_NAME_LENGTH = 64
const FITTING = /^[\w-]{1,64}$/

/** A tool's name or a call's id as every upstream takes it. The same text always gets the same stand-in. */
export function wireName(name: string): string {
  if (FITTING.test(name)) return name
  const mark = createHash('sha256').update(name).digest('hex').slice(0, 8)
  return `${name.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH - mark.length - 1)}_${mark}`
}

/** Anthropic and Converse refuse a call's id that comes twice in one request, and Converse a document's name too. */
export class UniqueNames {
  readonly #next = new Map<string, number>()

  take(name: string): string {
    const count = this.#next.get(name) ?? 0
    this.#next.set(name, count + 1)
    return count === 0 ? name : this.take(`${name}-${count + 1}`)
  }
}
