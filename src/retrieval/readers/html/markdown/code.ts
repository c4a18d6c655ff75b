import type { Block } from '../blocks.ts'
import type { FlatDom, Node } from '../flat-dom.ts'
import { ATTRIBUTE, BLOCK, TEXT } from '../tags.ts'
import { dropInvisible, escapeText, fenceFor } from './escape.ts'
import { readListingTable } from './listing-table.ts'

const LANGUAGE_CLASS =
  /(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-|text-)?|brush:\s?|sourceCode\s+(?!source))([\w+#-]+)/
const REMOVED = /^del$|line (?:diff remove|highlight del)/
const ADDED = /^ins$|line (?:diff add|highlight ins)/
const NO_LANGUAGE = /^(?:none|default|undefined|auto|wrapper|container|plain|nohighlight)$/

/** Renders a listing in a fence, with its language and its white space as they are. */
export function renderCode(dom: FlatDom, block: Block): string {
  const table = block.owner.tag.name === 'table' ? readListingTable(dom, block) : undefined
  const diff = table ? undefined : markedDiff(dom, block)
  const code = dropInvisible(table?.text ?? diff ?? textsOf(dom, block).join(''))
    .replace(/\r\n?/g, '\n')
    .replaceAll('\xa0', ' ')
    .replace(/^\s*\n/, '')
    .trimEnd()
  const fence = fenceFor(code, 3)
  const heading = table?.path ? `#### ${escapeText(table.path)}\n\n` : ''
  return `${heading}${fence}${table?.isDiff || diff ? 'diff' : languageOf(dom, block.owner)}\n${code}\n${fence}`
}

/** A listing that marks its removed lines only by a tag or a class, as a diff. Else the old code would read as current. */
function markedDiff(dom: FlatDom, block: Block): string | undefined {
  const code = dom.children(block.owner).find((child) => child.tag.name === 'code') ?? block.owner
  const signOf = (node: Node) => {
    const name =
      node.tag.name === 'del' || node.tag.name === 'ins' ? node.tag.name : dom.attribute(node, ATTRIBUTE.class, 40)
    return REMOVED.test(name) ? '-' : ADDED.test(name) ? '+' : ' '
  }
  const parts = dom.children(code)
  if (!parts.some((part) => signOf(part) === '-')) return undefined
  const lines = [{ text: '', signs: new Set<string>() }]
  let part = 0
  for (const [at, text] of textsOf(dom, block).entries()) {
    while (parts[part + 1] && (block.pieces[at]?.index ?? 0) >= (parts[part]?.end ?? 0)) part++
    for (const [row, words] of text.split('\n').entries()) {
      const line = row === 0 ? lines.pop() : undefined
      const signs = line?.signs ?? new Set<string>()
      if (words.trim()) signs.add(signOf(parts[part] ?? code))
      lines.push({ text: (line?.text ?? '') + words, signs })
    }
  }
  // A change inside a line has no place in a diff.
  if (lines.some(({ signs }) => signs.size > 1)) return undefined
  return lines
    .map(({ text, signs: [sign = ''] }) => (sign !== ' ' && text.startsWith(sign) ? text : sign + text))
    .join('\n')
}

/** The text of each piece. */
function textsOf(dom: FlatDom, block: Block): string[] {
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
  return parts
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
