import { dropInvisible, escapeLabel, escapeText } from '../html/markdown/escape.ts'
import { escapeTex } from '../html/markdown/formula.ts'
import type { Block } from './blocks.ts'
import type { Unread } from './unread.ts'

/** The styles that change what text means. Bold and italic do not, and would only split words. */
export interface RunStyle {
  script?: 'sup' | 'sub' | undefined
  struck?: boolean | undefined
}

/** A part of a paragraph. Blocks that float, as a text box or a footnote does, come after the paragraph's text. */
export type Piece = ({ text: string } & RunStyle) | { markdown: string } | { blocks: Block[]; floats: boolean }

export interface ParagraphStyle {
  headingLevel?: number | undefined
  /** Its bullet or number. */
  label?: string | undefined
  indent?: number | undefined
}

export const plainText = (text: string) => escapeText(dropInvisible(text))

function renderRun(text: string, { script, struck }: RunStyle): string {
  const markdown = plainText(text)
  const core = script || struck ? markdown.trim() : ''
  if (!core) return markdown
  const raised = script ? `<${script}>${core}</${script}>` : core
  return markdown.replace(core, () => (struck ? `~~${raised}~~` : raised))
}

/** The text of pieces, without their blocks. Editors split runs anywhere, so those of one style are joined first. */
function renderInline(pieces: Piece[]): string {
  let markdown = ''
  let text = ''
  let style: RunStyle = {}
  for (const piece of pieces) {
    if ('blocks' in piece) continue
    if ('markdown' in piece || piece.script !== style.script || !piece.struck !== !style.struck) {
      markdown += renderRun(text, style)
      text = ''
    }
    if ('markdown' in piece) markdown += piece.markdown
    else {
      text += piece.text
      style = piece
    }
  }
  return markdown + renderRun(text, style)
}

export const tidySpaces = (text: string) =>
  text
    .replace(/[^\S\n]+/g, ' ')
    .replace(/ ?\n\s*/g, '\n')
    .trim()

/** A paragraph's text, and the blocks that it holds. An empty paragraph gives nothing, not even its label. */
export function paragraphOf(pieces: Piece[], { label, ...style }: ParagraphStyle = {}): Block[] {
  const parts: Block[][] = []
  const floating: Block[][] = []
  let start = 0
  let prefix = label ? `${plainText(label)} ` : ''
  const endText = (end: number) => {
    const text = tidySpaces(renderInline(pieces.slice(start, end)))
    start = end
    if (!text) return
    parts.push([{ text: tidySpaces(prefix + text), ...style }])
    prefix = ''
  }
  pieces.forEach((piece, at) => {
    if (!('blocks' in piece)) return
    if (!piece.floats) endText(at)
    ;(piece.floats ? floating : parts).push(piece.blocks)
  })
  endText(pieces.length)
  return [...parts, ...floating].flat()
}

export function linkOf(pieces: Piece[], target: string | undefined): Piece[] {
  const label = renderInline(pieces)
  if (!target || !/^(https?|mailto):/i.test(target) || !URL.canParse(target)) return pieces
  if (!label.trim() || label.trim() === plainText(target)) return pieces
  const url = new URL(target).href.replaceAll('(', '%28').replaceAll(')', '%29').replaceAll(' ', '%20')
  return [{ markdown: `[${escapeLabel(label)}](${url})` }, ...pieces.filter((piece) => 'blocks' in piece)]
}

export function formulaOf(source: string): Piece {
  const tex = escapeTex(dropInvisible(source).replace(/\s+/g, ' ').trim())
  return { markdown: tex && `$${tex}$` }
}

/** A footnote's mark, and its text for after the paragraph, where a passage keeps the two together. */
export function footnoteOf(number: number, blocks: Block[]): Piece[] {
  const [first, ...rest] = blocks
  const mark = `[^${number}]`
  const note = first && 'text' in first ? [{ text: `${mark}: ${first.text}` }, ...rest] : blocks
  return [{ markdown: mark }, { blocks: note, floats: true }]
}

/** A picture is not read. Its description, where the author gave one, stands in its place. */
export function pictureOf(unread: Unread, description = ''): Piece[] {
  unread.count('picture')
  const label = escapeLabel(plainText(description.replace(/\s+/g, ' ').trim()))
  return label ? [{ blocks: [{ text: `![${label}]()` }], floats: true }] : []
}
