import type { Passage, Source } from '../core/source.ts'

export class SourceRegistry {
  readonly #byNumber = new Map<number, Source>()
  readonly #numbers = new Map<string, number>()
  readonly #fullTexts = new Map<number, string>()
  #last = 0

  get all(): Source[] {
    return [...this.#byNumber.values()]
  }

  get isEmpty(): boolean {
    return this.#byNumber.size === 0
  }

  get(number: number): Source | undefined {
    return this.#byNumber.get(number)
  }

  /** The whole page, where this turn has read it or the history holds it. */
  fullTextOf(source: Source): string | undefined {
    return this.#fullTexts.get(source.number)
  }

  /** What the model has read, of one URL or of all. */
  seen(url: string | undefined, withSnippets = false): string[] {
    const sources = url === undefined ? this.all : [this.#byNumber.get(this.#numbers.get(url) ?? 0)]
    return sources.flatMap((source) =>
      source && (withSnippets || !source.isSnippet) ? source.passages.map((passage) => passage.text) : [],
    )
  }

  /** Records a source. One whose number is 0 gets its URL's number, or the next free one. */
  add(source: Source, fullText?: string): Source {
    const number = source.number || (this.#numbers.get(source.url) ?? this.#last + 1)
    const numbered = { ...source, number }
    const known = this.#byNumber.get(number)
    const merged = known?.url === source.url ? merge(known, numbered) : numbered
    this.#byNumber.set(number, merged)
    if (known?.isSnippet && !merged.isSnippet) this.#fullTexts.delete(number)
    this.#numbers.set(source.url, number)
    this.#last = Math.max(this.#last, number)
    if (fullText !== undefined && merged.isSnippet === source.isSnippet) this.#fullTexts.set(number, fullText)
    return numbered
  }
}

/** Once a page has been read, only the page is quoted, and never an engine's snippet of it. */
function merge(known: Source, next: Source): Source {
  if (known.isSnippet !== next.isSnippet) return next.isSnippet ? known : next
  const isNew = (passage: Passage) => !known.passages.some(({ text }) => text === passage.text)
  return { ...known, ...next, passages: [...known.passages, ...next.passages.filter(isNew)] }
}
