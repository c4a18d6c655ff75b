import type { Source } from '../../core/source.ts'

/** A page repeats its title as a heading, and an engine as a snippet. Passages are cut there, so it is never a quote. */
export function withoutTitle(source: Source): Source {
  const title = source.title.trim()
  if (!title || !source.passages.some(({ text }) => text.includes(title))) return source
  const passages = source.passages.flatMap((passage) => {
    const runs: string[][] = [[]]
    for (const line of passage.text.split('\n')) {
      if (line.replace(/^#+ /, '').trim() === title) runs.push([])
      else runs.at(-1)?.push(line)
    }
    return runs.filter((lines) => lines.length > 0).map((lines) => ({ ...passage, text: lines.join('\n') }))
  })
  return { ...source, passages }
}
