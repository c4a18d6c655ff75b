import type { Annotation, Source, Step } from '../api/types.ts'

/**
 * The sources of a conversation by their address, with all that was read of each. A provider's have no number, so
 * they get the next free one.
 */
export function sourcesOf(steps: readonly Step[], annotations: readonly Annotation[]): Map<string, Source> {
  const read = steps.flatMap((step) => (step.type === 'result' ? step.sources : []))
  const cited = annotations.map(({ url_citation: { url, title } }): Source => ({ number: 0, url, title, passages: [] }))
  const sources = new Map<string, Source>()
  let last = Math.max(0, ...read.map(({ number }) => number))
  for (const source of [...read, ...cited]) {
    const known = sources.get(source.url)
    const passages = new Map([...(known?.passages ?? []), ...source.passages].map((each) => [each.text, each]))
    const number = source.number || known?.number || ++last
    sources.set(source.url, { ...source, number, passages: [...passages.values()] })
  }
  return sources
}
