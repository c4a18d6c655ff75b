import { stripVTControlCharacters } from 'node:util'
import { type Block, readBlocks } from '../../evidence/blocks.ts'
import type { FileContent, FileSection } from './file-reader.ts'

/** A longer line is body text that has a heading's style. */
export const MAX_HEADING_LENGTH = 200

export const plainHeading = (heading: string) =>
  heading
    .replace(/^#+\s+|\s+#+$|\n\s*[=-]+$/g, '')
    .replace(/!?\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/(\*{1,3}|`)(.+?)\1/g, '$2')
    .replace(/\\([^\w\s])/g, '$1')
    .replace(/\s+/g, ' ')
    .trim()

function asHeading(markdown: string, { kind, level, start, end }: Block) {
  if (end - start > MAX_HEADING_LENGTH) return undefined
  if (kind === 'heading') return level <= 6 ? { level, end } : undefined
  const standsAlone = kind === 'prose' && (start === 0 || markdown.startsWith('\n\n', start - 2))
  const dashes = standsAlone && /^ *\n-{3,} *(?:\n|$)/.exec(markdown.slice(end, end + MAX_HEADING_LENGTH))
  return dashes ? { level: 2, end: end + dashes[0].trimEnd().length } : undefined
}

/** Splits Markdown at its headings. A heading with nothing under it becomes the section's text, so that it is searchable. */
export function markdownSections(markdown: string): FileSection[] {
  const sections: FileSection[] = []
  let open: { level: number; title: string }[] = []
  let start = 0

  function endSection(end: number, nextLevel: number) {
    const last = open.at(-1)
    const text = markdown.slice(start, end).trim() || (last && nextLevel <= last.level ? last.title : '')
    if (text) sections.push({ headings: open.map(({ title }) => title), text })
  }

  for (const block of readBlocks(markdown)) {
    const heading = block.start >= start && asHeading(markdown, block)
    if (!heading) continue
    endSection(block.start, heading.level)
    const title = plainHeading(markdown.slice(block.start, heading.end))
    open = [...open.filter(({ level }) => level < heading.level), { level: heading.level, title }]
    start = heading.end
  }
  endSection(markdown.length, 0)
  return sections
}

/** Removes control characters, trailing spaces and inline images, and normalises to NFC. */
const cleanText = (text: string) =>
  (text.includes('\x1b') ? stripVTControlCharacters(text) : text)
    .replace(/[^\P{Cc}\t\n]|\ufeff|(?<![ \t])[ \t]+$|data:image\/[\w+.-]+;base64,[\w+/=]+/gmu, '')
    // Normalising a long text at once would take five times its size in memory.
    .replace(/.[\p{M}\u1160-\u11ff]+/gu, (letter) => letter.normalize('NFC'))

/** Splits a file at its headings and cleans its text. Text above the first heading is listed under the title. */
export function sectionsForIndex({ sections, title, plainText }: FileContent): FileSection[] {
  return sections.flatMap((section) => {
    const whole = section.text.replace(/\r\n?|[\v\f\x85]/g, '\n')
    if (plainText || section.headings) return { ...section, text: cleanText(whole) }
    return markdownSections(whole).map(({ headings = [], text }) => ({
      ...section,
      headings: (headings.length === 0 && title ? [title] : headings).map(cleanText),
      text: cleanText(text),
    }))
  })
}
