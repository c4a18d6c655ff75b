import { collapseWhitespace, type FlatDom, type Node } from './flat-dom.ts'
import { ATTRIBUTE, BLOCK, CELL, CODE, HEADING, IGNORED, LIST, STRONG, TEXT } from './tags.ts'
import type { Visibility } from './visibility.ts'

/** The unit that is kept or dropped: a paragraph, heading, list item, table row or code listing. */
export interface Block {
  kind: 'text' | 'row' | 'code'
  /** 1 to 6 for a heading, else 0. */
  level: number
  /** The block element that it lies in; for a row, the `tr`. */
  owner: Node
  /** The innermost element that holds all of its text. */
  holder: Node
  /** Its texts, images, formulas and breaks. In a row, each cell's element stands before that cell's pieces. */
  pieces: Node[]
  text: string
  /** The shares of the text that are linked, bold and italic, from 0 to 1. */
  linked: number
  strong: number
  italic: number
  links: number
  /** Images with no text beside them, between the block before and this one. */
  images: Node[]
  /** For a row, its table. */
  table: Node | undefined
}

export interface Blocks {
  blocks: Block[]
  /** The outermost elements that were left out, and that a script might show. */
  collapsed: Node[]
}

/** A table with a larger cell than this is a layout table, not a data table. */
const MAX_CELL_SIZE = 1200
const MAX_CELL_BLOCKS = 12
const LINE_NUMBERS =
  /(?:^|\s)(?:linenos?|line-?numbers?-rows|line-?number|gutter|lnt?|hljs-ln-numbers|blob-num)(?:\s|$)/
/** The edit and permalink buttons that wikis and manuals put in headings. */
const HEADING_TOOLS = /editsection|headerlink/

/** Cuts the visible text into blocks. Hidden elements are left out, but for those in `revealed`. */
export function splitBlocks(dom: FlatDom, visibility: Visibility, revealed?: ReadonlySet<Node>): Blocks {
  return new BlockSplitter(dom, visibility, revealed).split()
}

export const isFormula = (dom: FlatDom, node: Node): boolean =>
  node.tag.name === 'math' || (node.tag.name === 'script' && dom.attribute(node, ATTRIBUTE.type).startsWith('math/tex'))

/** The text of a heading may lie in a block inside it. A very long one is a heading whose end tag was lost. */
function headingLevel(owner: Node): number {
  const heading = owner.tag.flags & HEADING ? owner : owner.parent?.block
  return heading && heading.tag.flags & HEADING && heading.size < 600 ? Number(heading.tag.name.charAt(1)) : 0
}

class BlockSplitter {
  private readonly dom: FlatDom
  private readonly visibility: Visibility
  private readonly revealed: ReadonlySet<Node> | undefined
  private readonly blocks: Block[] = []
  private readonly collapsed: Node[] = []
  private pieces: Node[] = []
  private images: Node[] = []
  private owner: Node
  /** The row or listing being read. Block elements inside it do not end the block. */
  private rowOrCode: Node | undefined
  private table: Node | undefined
  /** Node indexes up to which an ancestor's result applies, so that nested elements are not scanned again. */
  private plainFormulaEnd = 0
  private notNumbersEnd = 0
  private lastRevealed: Node | undefined

  constructor(dom: FlatDom, visibility: Visibility, revealed: ReadonlySet<Node> | undefined) {
    this.dom = dom
    this.visibility = visibility
    this.revealed = revealed
    this.owner = dom.root
  }

  split(): Blocks {
    const { nodes } = this.dom
    for (let node = nodes[1]; node; ) {
      if (this.rowOrCode && node.index >= this.rowOrCode.end) this.flush()
      node = nodes[this.visit(node) ? node.index + 1 : node.end]
    }
    this.flush()
    return { blocks: this.blocks, collapsed: this.collapsed }
  }

  /** Returns whether to go on into the node's children. */
  private visit(node: Node): boolean {
    const { tag } = node
    if (tag === TEXT) {
      if (node.size > 0 || this.pieces.length > 0 || this.rowOrCode) this.add(node)
      return false
    }
    const formula = isFormula(this.dom, node)
    if ((tag.flags & IGNORED && !formula) || this.isLeftOut(node)) return false
    if (formula && this.hidesText(node)) return true
    if (formula || tag.name === 'img') this.add(node)
    else if (tag.name === 'br') this.addBreak(node)
    else if (tag.name === 'input' && node.block.tag.name === 'li' && !this.rowOrCode) this.addCheckbox(node)
    else if (tag.flags & BLOCK) this.enterBlock(node)
    return !formula
  }

  private isLeftOut(node: Node): boolean {
    const isEmpty = node.size === 0 && node.end === node.index + 1
    if (isEmpty && node.tag.name !== 'img' && node.tag.name !== 'xmp') return false
    const inCode = this.rowOrCode !== undefined && this.rowOrCode.tag.name === 'pre'
    if (inCode && node.tag.name === 'button') return true
    if (node.parent && node.parent.tag.flags & HEADING && HEADING_TOOLS.test(this.dom.className(node))) return true
    if ((inCode || node.tag.flags & CELL) && this.isLineNumbers(node)) return true
    const hiding = this.visibility.hiding(node)
    if (!hiding || this.isRevealed(node)) return false
    if (hiding === 'collapsed' && node.size > 0) this.collapsed.push(node)
    return true
  }

  /** The revealed container may be wrapped several times over, each wrapper hidden. */
  private isRevealed(node: Node): boolean {
    const outer = this.lastRevealed
    if (!this.revealed?.has(node)) return outer?.contains(node) === true && node.size === outer.size
    this.lastRevealed = node
    return true
  }

  /** A formula with a hidden part is read as plain text, which leaves that part out. */
  private hidesText(formula: Node): boolean {
    if (formula.index < this.plainFormulaEnd) return true
    const parts = this.dom.nodes.slice(formula.index + 1, formula.end)
    const hides = parts.some((part) => part.tag !== TEXT && part.size > 0 && this.visibility.hiding(part))
    if (hides) this.plainFormulaEnd = formula.end
    return hides
  }

  private isLineNumbers(node: Node): boolean {
    if (node.index < this.notNumbersEnd || !LINE_NUMBERS.test(this.dom.className(node))) return false
    if (!/[^\d\s]/.test(this.dom.textInside(node))) return true
    this.notNumbersEnd = node.end
    return false
  }

  private add(piece: Node): void {
    if (!this.rowOrCode && piece.block !== this.owner) {
      this.flush()
      this.owner = piece.block
    }
    this.pieces.push(piece)
  }

  private addCheckbox(node: Node): void {
    if (this.dom.attribute(node, ATTRIBUTE.type) === 'checkbox') this.add(node)
  }

  private addBreak(node: Node): void {
    const { pieces } = this
    const last = pieces.at(-1)
    const before = last?.tag === TEXT && !this.dom.text(last).trim() ? pieces.at(-2) : last
    // Many pages, especially Korean news, separate paragraphs with two `<br>` tags.
    if (!this.rowOrCode && before?.tag.name === 'br') this.flush()
    else if (last || this.rowOrCode) this.add(node)
  }

  private enterBlock(node: Node): void {
    if (this.rowOrCode) {
      this.pieces.push(node)
      return
    }
    this.flush()
    const { name } = node.tag
    if (name === 'table') this.table = this.isDataTable(node) ? node : undefined
    if (name === 'pre' || name === 'xmp' || (name === 'tr' && this.table?.contains(node))) {
      this.rowOrCode = node
      this.owner = node
      if (name === 'xmp') this.pieces.push(node)
    }
  }

  /** Stops at the first table inside, so nested tables are not read twice. */
  private isDataTable(table: Node): boolean {
    const { dom } = this
    if (/^(?:presentation|none)$/.test(dom.attribute(table, ATTRIBUTE.role))) return false
    let rows = 0
    let cells = 0
    let headers = 0
    let blocksInCell = 0
    let isLong = false
    for (let at = table.index + 1; at < table.end; at++) {
      const node = dom.nodes[at]
      if (!node || !(node.tag.flags & BLOCK)) continue
      const { name, flags } = node.tag
      if (name === 'table') return false
      if (name === 'tr') rows++
      else if (flags & CELL) {
        cells++
        if (name === 'th') headers++
        isLong ||= node.size > MAX_CELL_SIZE
        blocksInCell = 0
      } else if (name === 'pre' || name === 'h1' || name === 'h2') isLong = true
      else if (!(flags & (LIST | HEADING))) isLong ||= ++blocksInCell > MAX_CELL_BLOCKS
    }
    return headers > 1 ? !isLong || rows > 2 : !isLong && cells > rows
  }

  private flush(): void {
    const { pieces, owner, rowOrCode } = this
    this.rowOrCode = undefined
    if (pieces.length === 0) return
    this.pieces = []
    const kind = !rowOrCode ? 'text' : rowOrCode.tag.name === 'tr' ? 'row' : 'code'
    let text = ''
    let linked = 0
    let strong = 0
    let italic = 0
    let links = 0
    let first: Node | undefined
    let last: Node | undefined
    for (const piece of pieces) {
      const words = this.wordsOf(piece)
      text += words
      if (words === ' ' || (piece.tag === TEXT && piece.size === 0)) continue
      if (piece.link) linked += words.length
      if (piece.link && piece.link !== last?.link) links++
      if (piece.marks & STRONG) strong += words.length
      else if (piece.marks & ~CODE) italic += words.length
      first ??= piece
      last = piece
    }
    const length = text.length
    text = collapseWhitespace(text)
    if (!first || !last || !/[^\s\u200b-\u200f\u2060]/.test(text)) {
      this.holdImages(pieces)
      return
    }
    let holder = rowOrCode ?? first.parent ?? owner
    while (holder.parent && !holder.contains(last)) holder = holder.parent
    this.blocks.push({
      kind,
      level: headingLevel(owner),
      owner,
      holder,
      pieces,
      text,
      linked: Math.min(1, linked / Math.min(length, text.length)),
      strong: strong / length,
      italic: italic / length,
      links,
      images: this.images,
      table: kind === 'row' ? this.table : undefined,
    })
    this.images = []
  }

  /** Images with no text beside them go to the next block. */
  private holdImages(pieces: Node[]): void {
    for (const piece of pieces) if (piece.tag.name === 'img') this.images.push(piece)
  }

  private wordsOf(piece: Node): string {
    if (piece.tag === TEXT) return this.dom.text(piece)
    if (piece.tag.name === 'math') return this.dom.textInside(piece) || this.dom.attribute(piece, ATTRIBUTE.alttext)
    return piece.to > piece.from ? this.dom.source(piece) : ' '
  }
}
