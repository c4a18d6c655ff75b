import type { Block } from '../blocks.ts'
import type { Node, Outline } from '../outline.ts'
import { ATTRIBUTE, LIST, STRONG } from '../tags.ts'
import { Addresses } from './addresses.ts'
import { renderCode } from './code.ts'
import { escapeLineStart } from './escape.ts'
import { type Page, renderImage, renderInline } from './inline.ts'
import { renderTable } from './table.ts'

/** Lists and quotes nested deeper than this are not indented further, or the output would grow with its square. */
export const MAX_INDENT_LEVELS = 12

/** A list item or a quote, with those around it. */
interface Nest {
  outer: Nest | undefined
  level: number
  /** The outermost list, if the nest lies in one. */
  list: Node | undefined
  /** What stands before its first line, and before the others. */
  marker: string
  indent: string
  started: boolean
}

/** Renders the kept blocks. An image is shown where the text on both sides of it is. */
export function renderMarkdown(outline: Outline, base: string | undefined, blocks: Block[], kept: boolean[]): string {
  const page = { outline, addresses: new Addresses(outline, base) }
  const writer = new Writer(outline)
  let rows: Block[] = []
  const endTable = () => {
    if (rows[0]) writer.write(rows[0].owner, renderTable(page, rows))
    rows = []
  }
  blocks.forEach((block, at) => {
    if (!kept[at]) return
    if (block.table !== rows[0]?.table) endTable()
    if (kept[at - 1] && rows.length === 0) {
      for (const image of block.images) writer.write(image.block, renderImage(page, image))
    }
    if (block.kind === 'row') rows.push(block)
    else writer.write(block.owner, block.kind === 'code' ? renderCode(outline, block) : renderText(page, block))
  })
  endTable()
  return writer.parts.join('')
}

function renderText(page: Page, block: Block): string {
  const { level } = block
  const text = renderInline(page, block.pieces, level ? STRONG : 0)
  if (level && text) return `${'#'.repeat(level)} ${text.replaceAll('\n', ' ')}`
  return text.includes('\n') ? text.split('\n').map(escapeLineStart).join('  \n') : escapeLineStart(text)
}

/** Writes blocks one after another, each inside its lists and quotes. */
class Writer {
  readonly parts: string[] = []
  private readonly outline: Outline
  private readonly nests = new Map<Node, Nest | undefined>()
  private readonly numbers = new Map<Node, number>()
  private last: Nest | undefined

  constructor(outline: Outline) {
    this.outline = outline
  }

  write(owner: Node, markdown: string): void {
    if (!markdown) return
    const nest = this.nestOf(owner)
    let first = ''
    let rest = ''
    let between = ''
    let startsItem = false
    for (let level = nest; level; level = level.outer) {
      first = (level.started ? level.indent : level.marker) + first
      rest = level.indent + rest
      if (level.started) between = level.indent + between
      else startsItem ||= level.marker !== level.indent
      level.started = true
    }
    // Straight after its parent's text, a list that does not start at 1 would be read as more of that text.
    const startsLate = nest?.outer === this.last && /^(?!1\.)\d/.test(nest?.marker ?? '')
    const isTight = startsItem && !startsLate && nest?.list !== undefined && nest.list === this.last?.list
    if (this.parts.length > 0) this.parts.push(isTight ? '\n' : `\n${between.trimEnd()}\n`)
    this.parts.push(first, rest ? markdown.replaceAll('\n', `\n${rest}`) : markdown)
    this.last = nest
  }

  private nestOf(owner: Node): Nest | undefined {
    const unknown: Node[] = []
    let node: Node | undefined = owner
    for (; node && !this.nests.has(node); node = this.around(node)) unknown.push(node)
    let nest = node && this.nests.get(node)
    for (const element of unknown.reverse()) {
      nest = this.enter(element, nest)
      this.nests.set(element, nest)
    }
    return nest
  }

  /** A list put straight into a list belongs to the item before it. */
  private around(node: Node): Node | undefined {
    return node.tag.flags & LIST && node.previous?.tag.name === 'li' ? node.previous : node.parent
  }

  private enter(element: Node, around: Nest | undefined): Nest | undefined {
    const { name } = element.tag
    if (name !== 'li' && name !== 'blockquote') return around
    const outer = around && around.level >= MAX_INDENT_LEVELS ? around.outer : around
    const marker = name === 'li' ? this.markerOf(element) : '> '
    const indent = name === 'li' ? ' '.repeat(marker.length) : marker
    const list = outer?.list ?? (name === 'li' ? element.parent : undefined)
    return { outer, level: (outer?.level ?? 0) + 1, list, marker, indent, started: false }
  }

  private markerOf(item: Node): string {
    const list = item.parent
    if (list?.tag.name !== 'ol') return '- '
    if (!this.numbers.has(item)) {
      let next = this.number(list, ATTRIBUTE.start) ?? 1
      for (const child of this.outline.children(list)) {
        if (child.tag.name !== 'li') continue
        next = this.number(child, ATTRIBUTE.value) ?? next
        this.numbers.set(child, next++)
      }
    }
    return `${this.numbers.get(item)}. `
  }

  private number(node: Node, key: number): number | undefined {
    const value = this.outline.attribute(node, key).trim()
    return /^\d{1,4}$/.test(value) ? Number(value) : undefined
  }
}
