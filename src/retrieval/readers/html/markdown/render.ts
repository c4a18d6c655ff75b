import { LEVEL_INSIDE_POST, postHeading } from '../../../../core/post-heading.ts'
import type { Block } from '../blocks.ts'
import { collapseWhitespace, type FlatDom, type Node } from '../flat-dom.ts'
import { ATTRIBUTE, LIST, STRONG, TEXT } from '../tags.ts'
import type { Post } from '../threads/read-thread.ts'
import { renderCode } from './code.ts'
import { dropInvisible, escapeLineStart, escapeText } from './escape.ts'
import { type RenderContext, renderImage, renderInline } from './inline.ts'
import { renderTable } from './table.ts'
import { UrlResolver } from './urls.ts'

/** Lists and quotes nested deeper than this are not indented further, or the output would grow with its square. */
export const MAX_INDENT_LEVELS = 12

/** A list item or a quote, with those around it. */
interface Container {
  outer: Container | undefined
  level: number
  /** The outermost list around it, if any. */
  list: Node | undefined
  /** The prefix of its first line, and of the other lines. */
  marker: string
  indent: string
  started: boolean
}

/** Renders the kept blocks, each post under its heading. An image is shown where the text on both sides of it is. */
export function renderMarkdown(
  dom: FlatDom,
  base: string | undefined,
  blocks: Block[],
  kept: boolean[],
  posts: (Post | undefined)[] = [],
): string {
  const page = { dom, urls: new UrlResolver(dom, base) }
  const writer = new Writer(dom)
  let rows: Block[] = []
  let post: Post | undefined
  const endTable = () => {
    if (rows[0]) writer.write(rows[0].owner, renderTable(page, rows))
    rows = []
  }
  blocks.forEach((block, at) => {
    if (!kept[at]) return
    if (block.table !== rows[0]?.table) endTable()
    const isFirst = posts[at] !== post
    post = posts[at]
    if (post && isFirst) {
      endTable()
      writer.startPost(post)
    }
    if (kept[at - 1] && rows.length === 0 && !isFirst) {
      for (const image of block.images) writer.write(image.block, renderImage(page, image))
    }
    if (block.kind === 'row') rows.push(block)
    else
      writer.write(
        block.owner,
        block.kind === 'code' ? renderCode(dom, block) : renderText(page, block, post !== undefined),
      )
  })
  endTable()
  return writer.parts.join('')
}

function isPlainText({ pieces, text }: Block): boolean {
  const [only] = pieces
  return pieces.length === 1 && only?.tag === TEXT && !only.link && only.marks === 0 && dropInvisible(text) === text
}

function renderText(page: RenderContext, block: Block, inPost: boolean): string {
  const level = inPost && block.level ? Math.min(LEVEL_INSIDE_POST + Math.max(block.level - 2, 0), 6) : block.level
  // Most paragraphs are one plain text, whose white space the block has collapsed already.
  const text = isPlainText(block) ? escapeText(block.text) : renderInline(page, block.pieces, level ? STRONG : 0)
  if (level && text) return `${'#'.repeat(level)} ${text.replaceAll('\n', ' ')}`
  return text.includes('\n') ? text.split('\n').map(escapeLineStart).join('  \n') : escapeLineStart(text)
}

/** Writes blocks one after another, each inside its lists and quotes. */
class Writer {
  readonly parts: string[] = []
  private readonly dom: FlatDom
  private readonly containers = new Map<Node, Container | undefined>()
  private readonly numbers = new Map<Node, number>()
  private last: Container | undefined

  constructor(dom: FlatDom) {
    this.dom = dom
  }

  /** A post starts at the margin, even where the page has it in a list or a quote. */
  startPost(post: Post): void {
    for (const node of [post.node, post.body, post.body?.block]) if (node) this.containers.set(node, undefined)
    const plain = (text = '') => escapeText(collapseWhitespace(dropInvisible(text))).replaceAll('·', '.')
    this.write(post.node, postHeading({ ...post, author: plain(post.author), date: plain(post.date) }))
  }

  write(owner: Node, markdown: string): void {
    if (!markdown) return
    const container = this.containerOf(owner)
    let first = ''
    let rest = ''
    let between = ''
    let startsItem = false
    for (let level = container; level; level = level.outer) {
      first = (level.started ? level.indent : level.marker) + first
      rest = level.indent + rest
      if (level.started) between = level.indent + between
      else startsItem ||= level.marker !== level.indent
      level.started = true
    }
    // Straight after its parent's text, a list that does not start at 1 would be read as more of that text.
    const startsLate = container?.outer === this.last && /^(?!1\.)\d/.test(container?.marker ?? '')
    const isTight = startsItem && !startsLate && container?.list !== undefined && container.list === this.last?.list
    if (this.parts.length > 0) this.parts.push(isTight ? '\n' : `\n${between.trimEnd()}\n`)
    this.parts.push(first, rest ? markdown.replaceAll('\n', `\n${rest}`) : markdown)
    this.last = container
  }

  private containerOf(owner: Node): Container | undefined {
    const unknown: Node[] = []
    let node: Node | undefined = owner
    for (; node && !this.containers.has(node); node = this.around(node)) unknown.push(node)
    let container = node && this.containers.get(node)
    for (const element of unknown.reverse()) {
      container = this.enter(element, container)
      this.containers.set(element, container)
    }
    return container
  }

  /** A list put straight into a list belongs to the item before it. */
  private around(node: Node): Node | undefined {
    return node.tag.flags & LIST && node.previous?.tag.name === 'li' ? node.previous : node.parent
  }

  private enter(element: Node, around: Container | undefined): Container | undefined {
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
      for (const child of this.dom.children(list)) {
        if (child.tag.name !== 'li') continue
        next = this.number(child, ATTRIBUTE.value) ?? next
        this.numbers.set(child, next++)
      }
    }
    return `${this.numbers.get(item)}. `
  }

  private number(node: Node, key: number): number | undefined {
    const value = this.dom.attribute(node, key).trim()
    return /^\d{1,4}$/.test(value) ? Number(value) : undefined
  }
}
