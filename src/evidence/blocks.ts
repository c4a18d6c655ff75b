export interface Span {
  start: number
  end: number
}

export type BlockKind = 'prose' | 'heading' | 'item' | 'row' | 'code'

/** A paragraph, heading, list item, table row or piece of fenced code, without the white space around it. */
export interface Block extends Span {
  kind: BlockKind
  /** For a heading, 1 to 6; a line that is all bold counts as 7. */
  level: number
}

const BOLD_LEVEL = 7
/** A line counts as hard-wrapped only if it fills this many columns. */
const WRAP_COLUMNS = 36

const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/
const HEADING = /^#{1,6}(?=[ \t])/
const BOLD_LINE = /^\*\*[^*]{1,80}\*\*$/
const ITEM = /^(?:[-*+•·▪○●※]|\d{1,3}[.)])[ \t]/
const LINE_ENDING = /[.!?:。！？다요음함됨임]["')\]”’]?$/
const LOWER_CASE = /\p{Ll}/u

const isSpace = (code: number) =>
  code <= 0x20 || (code >= 0xa0 && (code <= 0x3000 || code === 0xfeff) && /\s/.test(String.fromCharCode(code)))

/** The first offset from `from` that is not white space, or `to`. */
export function skipSpace(text: string, from: number, to: number): number {
  let at = from
  while (at < to && isSpace(text.charCodeAt(at))) at++
  return at
}

/** Where the text between two offsets ends, without its trailing white space. */
export function trimmedEnd(text: string, from: number, to: number): number {
  let at = to
  while (at > from && isSpace(text.charCodeAt(at - 1))) at--
  return at
}

const fenceOf = (line: string) => (line[0] === '`' || line[0] === '~' ? FENCE.exec(line)?.[0] : undefined)

/** Whether the line at `next` continues a hard-wrapped sentence, as in text from a PDF. */
function wraps(text: string, start: number, end: number, next: number): boolean {
  const wide = text.charCodeAt(next) >= 0x1100
  if ((end - start) * (wide ? 2 : 1) < WRAP_COLUMNS || LINE_ENDING.test(text.slice(end - 2, end))) return false
  return wide || text[end - 1] === ',' || LOWER_CASE.test(text.charAt(next))
}

const canContinue = (open: Block, next: Block) =>
  next.kind === 'prose' && (open.kind === 'prose' || open.kind === 'item')

function blockOf(line: string, start: number, fence: string | undefined): Block {
  const end = start + line.length
  if (fence !== undefined) return { start, end, kind: 'code', level: 0 }
  if (line.charCodeAt(0) >= 0x41 && line.charCodeAt(0) <= 0x7a) return { start, end, kind: 'prose', level: 0 }
  const level = HEADING.exec(line)?.[0].length ?? (BOLD_LINE.test(line) ? BOLD_LEVEL : 0)
  const kind = level > 0 ? 'heading' : line[0] === '|' ? 'row' : ITEM.test(line) ? 'item' : 'prose'
  return { start, end, kind, level }
}

/** The blocks of a Markdown or plain text, in order. Together they hold every character that is not white space. */
export function readBlocks(text: string): Block[] {
  const blocks: Block[] = []
  let open: Block | undefined
  let fence: string | undefined
  let lastStart = 0
  for (let at = 0; at < text.length; ) {
    const lineFeed = text.indexOf('\n', at)
    const lineEnd = lineFeed < 0 ? text.length : lineFeed
    const start = skipSpace(text, at, lineEnd)
    const end = trimmedEnd(text, start, lineEnd)
    at = lineEnd + 1
    if (start === end) {
      if (fence === undefined) open = undefined
      continue
    }

    const line = text.slice(start, end)
    const marks = fenceOf(line)
    if (open && fence !== undefined) {
      open.end = end
      if (marks === line && line.startsWith(fence)) fence = undefined
    } else if (open?.kind === 'prose' && open.start === lastStart && /^={3,}$/.test(line)) {
      Object.assign(open, { end, kind: 'heading', level: 1 })
    } else {
      fence = marks
      const block = blockOf(line, start, marks)
      if (open && canContinue(open, block) && wraps(text, lastStart, open.end, start)) open.end = end
      else {
        open = block
        blocks.push(block)
      }
    }
    lastStart = start
  }
  return blocks
}
