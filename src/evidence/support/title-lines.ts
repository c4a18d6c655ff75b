import type { Span } from '../sentences.ts'

/** What parts a page's title from the name of its site. */
const SITE_NAME = /^ [-–—|·] /

/** The lines that only repeat the title, as a page's heading and an engine's snippet do. They are never quoted. */
export function titleLinesOf(text: string, title: string): Span[] {
  const name = title.trim()
  if (!name) return []
  const spans: Span[] = []
  let start = 0
  for (const line of text.split('\n')) {
    const bare = line.replace(/^#+ /, '').trim()
    const isTitle = bare === name || (name.startsWith(bare) && SITE_NAME.test(name.slice(bare.length)))
    if (isTitle) spans.push({ start, end: start + line.length })
    start += line.length + 1
  }
  return spans
}
