import { dropInvisible, escapeLineStart, escapeText, fenceFor } from '../html/markdown/escape.ts'
import { isLong } from './columns.ts'
import { widthOf } from './geometry.ts'
import { runsOf, shareOf } from './grouping.ts'
import { markHeadings } from './headings.ts'
import { type JoinLines, lineJoiner } from './line-breaks.ts'
import { isRaised, lineText, STRIKE_MARK } from './line-text.ts'
import { type Line, linesOf } from './lines.ts'
import { BULLET, isBullet } from './list-marker.ts'
import { type Word, wordsIn } from './page-content.ts'
import type { PageLayout } from './page-layout.ts'
import type { Paragraph, Part } from './paragraphs.ts'
import type { Cell } from './table.ts'
import { tableMarkdown } from './table-markdown.ts'

const MONOSPACE_FONT = /mono(?!type)|courier|consol|menlo|CMTT|SFTT|typewriter/i

const cellsOrLines = (part: Part): { words: Word[] }[] => (part.type === 'table' ? part.cells : part.lines)
const linesIn = (part: Part) => (part.type === 'table' ? [] : part.lines)
const isMonospace = ({ style }: Word) => MONOSPACE_FONT.test(style.font)
const firstWord = (line: Line | undefined) => line?.words[0]?.text ?? ''
/** A star at the start of a line is more often the mark of a note. */
const isItem = (part: Part) => {
  const [line] = linesIn(part)
  return (
    part.type === 'paragraph' &&
    !part.level &&
    BULLET.test(firstWord(line)) &&
    firstWord(line) !== '*' &&
    line?.words[1]
  )
}

/** The Markdown of each page of a document. */
export function toMarkdown(pages: PageLayout[]): string[] {
  markHeadings(pages)
  const parts = pages.flatMap((page) => page.parts)
  const words = wordsIn(parts.flatMap(cellsOrLines))
  const join = lineJoiner(words, parts.flatMap(linesIn))
  // In a document that is typewritten throughout, the font is no sign of code.
  const hasCode = shareOf(words, isMonospace) < 0.7
  const isCode = (part: Part) =>
    hasCode && part.type === 'paragraph' && part.lines.every(({ words }) => words.every(isMonospace))
  return pages.map((page) => pageMarkdown(page.parts, join, isCode))
}

function pageMarkdown(parts: Part[], join: JoinLines, isCode: (part: Part) => boolean): string {
  const notes = noteMarks(parts.flatMap(linesIn))

  function textOf(lines: Line[]): string {
    let text = ''
    for (const [index, line] of lines.entries()) {
      const above = lines[index - 1]
      text = above ? join(text, above, lineText(line, notes)) : lineText(line, notes)
    }
    return escapeText(dropInvisible(text).normalize('NFC')).replaceAll(STRIKE_MARK, '~~')
  }

  const cellText = ({ words }: Cell) =>
    runsOf(linesOf(words), (_, line) => !isBullet(firstWord(line)))
      .map((item) => textOf(item).replaceAll('|', '\\|'))
      .join('<br>')

  function paragraph({ level, lines }: Paragraph): string {
    if (level) return `${'#'.repeat(level)} ${textOf(lines)}`
    // Short lines, as of an address, were broken on purpose.
    return runsOf(lines, (above, line) => isLong(above) || !/^[\p{Lu}\d]/u.test(firstWord(line)))
      .map(textOf)
      .map((text) => (/^\d{1,3}[.)] /.test(text) ? text : escapeLineStart(text)))
      .join('\n')
  }

  function list(items: Line[][]): string {
    let indents: number[] = []
    const itemText = (lines: Line[]) => {
      const left = lines[0]?.left ?? 0
      indents = [...indents.filter((outer) => outer < left - 3 && outer > left - 100), left]
      return `${'  '.repeat(indents.length - 1)}- ${textOf(lines).slice(1).trimStart()}`
    }
    return items.map(itemText).join('\n')
  }

  const kindOf = (part: Part) => (isCode(part) ? 'code' : isItem(part) ? 'list' : undefined)
  return runsOf(parts, (a, b) => kindOf(a) !== undefined && kindOf(a) === kindOf(b))
    .flatMap((run) => {
      if (run.some(isCode)) return codeBlock(run.flatMap(linesIn))
      if (run.some(isItem)) return list(run.map(linesIn))
      return run.map((part) => (part.type === 'table' ? tableMarkdown(part, cellText) : paragraph(part)))
    })
    .join('\n\n')
}

/** The numbers that lines start with, as footnotes do. */
function noteMarks(lines: Line[]): Set<string> {
  const isNote = (line: Line) => line.words[0] && (isRaised(line.words[0], line) || /^\d+$/.test(firstWord(line)))
  return new Set(lines.filter(isNote).map(firstWord))
}

/** Every character of code is as wide as the next, so a position gives the spaces before it. */
function codeBlock(lines: Line[]): string {
  const margin = lines.reduce((least, { left }) => Math.min(least, left), Infinity)
  const spaced = ({ words }: Line) => {
    let [text, end] = ['', margin]
    for (const word of words) {
      const spaces = Math.round((word.left - end) / Math.max(widthOf(word) / word.text.length, 1))
      text += ' '.repeat(Math.min(Math.max(spaces, 0), 80)) + word.text
      end = word.right
    }
    return text
  }
  const code = dropInvisible(lines.map(spaced).join('\n'))
  const fence = fenceFor(code, 3)
  return `${fence}\n${code}\n${fence}`
}
