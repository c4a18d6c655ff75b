import { isDataTable } from './data-table.ts'
import { collapseWhitespace, type FlatDom, type Node } from './flat-dom.ts'
import { isCopyOfScript, isFormula, isPhantom } from './formulas.ts'
import { labelIconCells, statusOf } from './icons.ts'
import {
  codeBesideGutter,
  isCodeElement,
  isCodeTooltip,
  isLineNumbers,
  isListingTable,
  isRemarkRow,
} from './listings.ts'
import { ATTRIBUTE, BLOCK, CELL, CODE, HEADING, IGNORED, STRONG, STRUCK, TEXT } from './tags.ts'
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
  /** The row of a diff that it lies in, if that row holds a review's comments. */
  remarkRow: Node | undefined
}

export interface Blocks {
  blocks: Block[]
  /** The outermost elements that were left out, and that a script might show. */
  collapsed: Node[]
}

/** The edit and permalink buttons that wikis and manuals put in headings. */
const HEADING_TOOLS = /editsection|headerlink/

/** Cuts the visible text into blocks. Hidden elements are left out, but for those in `revealed`. */
export function splitBlocks(dom: FlatDom, visibility: Visibility, revealed?: ReadonlySet<Node>): Blocks {
  return new BlockSplitter(dom, visibility, revealed).split()
}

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
  /** The tables with a row for each line of code. A review's comment in one may hold another. */
  private readonly listings = new Set<Node | undefined>()
  private remarkRow: Node | undefined
  /** The cell that holds all the code of the last table with a gutter. */
  private codeCell: Node | undefined
  /** Node indexes up to which an ancestor's result applies, so that nested elements are not scanned again. */
  private plainFormulaEnd = 0
  private lastRevealed: Node | undefined
  private readonly hasMathJax: boolean

  constructor(dom: FlatDom, visibility: Visibility, revealed: ReadonlySet<Node> | undefined) {
    this.dom = dom
    this.visibility = visibility
    this.revealed = revealed
    this.owner = dom.root
    this.hasMathJax = dom.metadata.some((node) => isFormula(dom, node))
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
    if (node.parent) node.marks |= node.parent.marks & STRUCK
    if (tag === TEXT) {
      if (node.size > 0 || this.pieces.length > 0 || this.rowOrCode) this.add(node)
      return false
    }
    const formula = isFormula(this.dom, node)
    if (tag.name === 'svg' || (tag.name === 'i' && node.size === 0)) this.addStatus(node, false)
    if ((tag.flags & IGNORED && !formula) || this.isLeftOut(node)) return false
    if (formula && this.hidesText(node)) return true
    if (formula || tag.name === 'img') this.add(node)
    else if (tag.name === 'br') this.addBreak(node)
    else if (tag.name === 'input' && node.block.tag.name === 'li' && !this.rowOrCode) this.addCheckbox(node)
    else if (tag.flags & BLOCK) this.enterBlock(node)
    else if (tag.name === 'code' && !this.rowOrCode && this.standsAlone(node) && isCodeElement(this.dom, node))
      this.start(node)
    return !formula
  }

  private isLeftOut(node: Node): boolean {
    const isEmpty = node.size === 0 && node.end === node.index + 1
    if (isEmpty && node.tag.name !== 'img' && node.tag.name !== 'xmp') return false
    const inCode = this.rowOrCode !== undefined && this.rowOrCode.tag.name !== 'tr'
    if (inCode && (node.tag.name === 'button' || isCodeTooltip(this.dom, node))) return true
    if (node.index < this.plainFormulaEnd && isPhantom(this.dom, node)) return true
    if (this.hasMathJax && isCopyOfScript(this.dom, node)) return true
    if (node.parent && node.parent.tag.flags & HEADING && HEADING_TOOLS.test(this.dom.className(node))) return true
    if (this.mayBeLineNumbers(node, inCode) && isLineNumbers(this.dom, node)) return true
    const hiding = this.visibility.hiding(node)
    if (!hiding || this.isRevealed(node)) return false
    if (hiding === 'collapsed' && node.size > 0) this.collapsed.push(node)
    if (hiding === 'masked') this.addStatus(node, true)
    return true
  }

  /** Outside code, only a cell or a gutter, which counts its lines from 1, is looked at. */
  private mayBeLineNumbers(node: Node, inCode: boolean): boolean {
    if (inCode || node.tag.flags & CELL) return true
    if (!(node.tag.flags & BLOCK) || node.size < 2) return false
    const first = this.dom.nodes[node.index + 1]
    const text = first?.tag === TEXT ? first : this.dom.nodes[node.index + 2]
    if (text?.tag !== TEXT || this.dom.html.charCodeAt(text.to - text.size) !== 49) return false
    return /^\s*1\s*2/.test(
      this.dom
        .subtree(node, 12)
        .map((part) => this.dom.source(part))
        .join(''),
    )
  }

  private standsAlone(node: Node): boolean {
    return node.size === node.block.size && (node.block.tag.name !== 'p' || node.end > node.index + 2)
  }

  /** In a row, `labelIconCells` reads the icons instead. */
  private addStatus(node: Node, isHidden: boolean): void {
    if (this.rowOrCode || node.inBoilerplate || node.link) return
    const status = statusOf(this.dom, node, isHidden)
    if (status && (isHidden || this.visibility.isShown(node))) this.add(this.dom.createText(node, ` (${status}) `))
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
    const isSpacer = (part: Node) =>
      isPhantom(this.dom, part) || (part.size === 1 && this.dom.textInside(part) === '\u200b')
    const hides = parts.some(
      (part) => part.tag !== TEXT && part.size > 0 && this.visibility.hiding(part) && !isSpacer(part),
    )
    if (hides) this.plainFormulaEnd = formula.end
    return hides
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
    const listing =
      node.tag.name === 'tr' && [node.parent, node.parent?.parent].find((table) => this.listings.has(table))
    if (listing) {
      if (isRemarkRow(this.dom, node)) {
        this.flush()
        this.remarkRow = node
      } else if (!this.rowOrCode) this.start(listing)
    }
    if (this.rowOrCode) {
      this.pieces.push(node)
      return
    }
    this.flush()
    const { name } = node.tag
    if (name === 'table' && isListingTable(this.dom, node)) {
      this.listings.add(node)
      this.table = undefined
    } else if (name === 'table') {
      this.codeCell = codeBesideGutter(this.dom, node)
      this.table = !this.codeCell && isDataTable(this.dom, node) ? node : undefined
    } else if (
      node === this.codeCell ||
      name === 'pre' ||
      name === 'xmp' ||
      (name === 'tr' && this.table?.contains(node))
    )
      this.start(node)
    else if (name === 'div' && node.size > 8 && !node.inBoilerplate && isCodeElement(this.dom, node)) this.start(node)
    if (name === 'xmp') this.pieces.push(node)
  }

  private start(rowOrCode: Node): void {
    this.flush()
    this.rowOrCode = rowOrCode
    this.owner = rowOrCode
  }

  private flush(): void {
    const { owner, rowOrCode } = this
    this.rowOrCode = undefined
    if (this.pieces.length === 0) return
    const kind = !rowOrCode ? 'text' : rowOrCode.tag.name === 'tr' ? 'row' : 'code'
    const pieces = kind === 'row' ? labelIconCells(this.dom, this.pieces, this.visibility) : this.pieces
    this.pieces = []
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
      remarkRow: this.remarkRowOf(owner),
    })
    this.images = []
  }

  private remarkRowOf(owner: Node): Node | undefined {
    return this.remarkRow?.contains(owner) ? this.remarkRow : undefined
  }

  /** Images with no text beside them go to the next block. */
  private holdImages(pieces: Node[]): void {
    for (const piece of pieces) if (piece.tag.name === 'img') this.images.push(piece)
  }

  private wordsOf(piece: Node): string {
    if (piece.tag === TEXT) return this.dom.text(piece)
    if (piece.tag.name === 'math') return this.dom.textInside(piece) || this.dom.attribute(piece, ATTRIBUTE.alttext)
    if (piece.tag.name === 'span' || piece.tag.name === 'mjx-container') return this.dom.textInside(piece) || '$'
    return piece.to > piece.from ? this.dom.source(piece) : ' '
  }
}
