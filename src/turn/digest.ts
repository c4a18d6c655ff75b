import type { Source } from '../core/source.ts'
import { withoutMarks } from '../tools/readable-text.ts'

const MAX_SOURCES = 8

/** The evidence itself, with its markers, for when no model will write an answer. */
export function digestOf(sources: readonly Source[]): string {
  return sources
    .slice(0, MAX_SOURCES)
    .map(({ number, title, passages }) => {
      const text = passages.map((passage) => passage.text).join(' … ') || title
      return `${withoutMarks(text).replace(/\s+/g, ' ')} [${number}]`
    })
    .join('\n\n')
}
