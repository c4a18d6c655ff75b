import type { Block } from '../blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import { ATTRIBUTE, BLOCK, TEXT } from '../tags.ts'
import { dropInvisible, escapeText, fenceFor } from './escape.ts'
import { readListingTable } from './listing-table.ts'

const LANGUAGE_CLASS =
  /(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-|text-)?|brush:\s?|sourceCode\s+(?!source))([\w+#-]+)/
const NO_LANGUAGE = /^(?:none|default|undefined|auto|wrapper|container|plain|nohighlight)$/

/** Renders a listing in a fence, with its language and its white space as they are. */
export function renderCode(dom: FlatDom, block: Block): string {
  const table = block.owner.tag.name === 'table' ? readListingTable(dom, block) : undefined
  const code = dropInvisible(table?.text ?? textOf(dom, block))
    .replace(/\r\n?/g, '\n')
    .replaceAll('\xa0', ' ')
    .replace(/^\s*\n/, '')
    .trimEnd()
  const fence = fenceFor(code, 3)
  const heading = table?.path ? `#### ${escapeText(table.path)}\n\n` : ''
  return `${heading}${fence}${table?.isDiff ? 'diff' : languageOf(dom, block.owner)}\n${code}\n${fence}`
}

function textOf(dom: FlatDom, block: Block): string {
  const parts: string[] = []
  let line = block.owner.block
  let atLineStart = true
  for (const piece of block.pieces) {
    const isRaw = piece.tag.name === 'xmp'
    let text = piece.tag === TEXT ? dom.text(piece) : isRaw ? dom.source(piece) : ''
    if (piece.tag.name === 'br') text = '\n'
    // Highlighters often put each line in a block of its own, with no line feed between.
    const startsLine = piece.block !== line || (piece.tag.flags & BLOCK) !== 0
    if (startsLine && !atLineStart && !text.startsWith('\n')) text = `\n${text}`
    line = piece.block
    if (text) atLineStart = text.endsWith('\n')
    parts.push(text)
  }
  return parts.join('')
}

function languageOf(dom: FlatDom, pre: Node): string {
  const code = dom.children(pre).find((child) => child.tag.name === 'code')
  const wrappers = [pre.parent, pre.parent?.parent].filter((node) => node && node.size < pre.size + 100)
  for (const node of [code, pre, ...wrappers]) {
    if (!node) continue
    const language =
      dom.attribute(node, ATTRIBUTE['data-language']) ||
      dom.attribute(node, ATTRIBUTE['data-lang']) ||
      LANGUAGE_CLASS.exec(dom.className(node))?.[1] ||
      (node === pre ? dom.attribute(node, ATTRIBUTE.lang) : '')
    if (/^[\w+#.-]{1,30}$/.test(language) && !NO_LANGUAGE.test(language)) return language.toLowerCase()
  }
  return ''
}
