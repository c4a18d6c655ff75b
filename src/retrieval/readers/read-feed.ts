import { decodeHTML, escapeUTF8 } from 'entities'
import { children, descendants, parseXml, textOf, type XmlElement } from './containers/xml.ts'
import { decodeText } from './decode-text.ts'
import { renderBlocks } from './document/blocks.ts'
import { linkOf, paragraphOf, tidySpaces } from './document/paragraph.ts'
import type { FileReader } from './file-reader.ts'
import { wholeHtml } from './read-html.ts'

const HTML_TAG = /<\/?(?:a|b|i|p|br|em|strong|span|div|img|font)\b[^<>]*>/i

/** The first field with text, by the order of `names`. An extension's field, such as `media:content`, needs its prefix. */
function field(parent: XmlElement, ...names: string[]): XmlElement | undefined {
  const nameOf = ({ prefix, name }: XmlElement) => (prefix === parent.prefix ? name : `${prefix}:${name}`)
  const filled = [...children(parent), ...children(children(parent, 'group')[0])].filter((one) => textOf(one).trim())
  return names.flatMap((name) => filled.find((one) => nameOf(one) === name) ?? [])[0]
}

function serialise(node: XmlElement | string): string {
  if (typeof node === 'string') return escapeUTF8(node)
  const attributes = Object.entries(node.attributes).map(([name, value = '']) => ` ${name}="${escapeUTF8(value)}"`)
  return `<${node.name}${attributes.join('')}>${node.nodes.map(serialise).join('')}${node.name === 'br' ? '' : `</${node.name}>`}`
}

/** A field holds XHTML elements, escaped HTML or plain text. */
function markdownOf(element: XmlElement | undefined, base: string | undefined): string {
  if (!element) return ''
  const text = textOf(element)
  const isMarkup = children(element).length > 0
  const isPlain = element.attributes.type === 'text' || !/<[a-z/!]|&#?\w+;/i.test(text)
  if (!isMarkup && isPlain) return renderBlocks(paragraphOf([{ text }]))
  const html = isMarkup ? element.nodes.map(serialise).join('') : text
  const markdown = wholeHtml(`${base ? `<base href="${escapeUTF8(base)}">` : ''}${html}`).sections[0]?.text ?? ''
  // An entry's own headings go below its title.
  return markdown.replace(/^(`{3,})[\s\S]*?^\1|^#{1,4}(?= )/gm, (found, fence) => (fence ? found : `##${found}`))
}

function lineOf(element: XmlElement | undefined): string {
  const text = textOf(element)
  const bare = element?.attributes.type === 'text' ? text : decodeHTML(text.replace(new RegExp(HTML_TAG, 'gi'), ''))
  return tidySpaces(bare).replaceAll('\n', ' ')
}

function addressOf(entry: XmlElement, base: string | undefined): string | undefined {
  const page = children(entry, 'link').find(
    ({ attributes: { href, rel = 'alternate' } }) => href && rel === 'alternate',
  )
  const link = textOf(field(entry, 'link')).trim() || page?.attributes.href
  return link && URL.canParse(link, base) ? new URL(link, base).href : undefined
}

function entryMarkdown(entry: XmlElement, url: string | undefined): string {
  const address = addressOf(entry, url)
  const author = field(entry, 'dc:creator', 'author')
  const facts = [
    lineOf(field(entry, 'pubDate', 'published', 'dc:date', 'updated')),
    lineOf(author && (field(author, 'name') ?? author)),
  ]
  const head = [
    ...paragraphOf([{ text: lineOf(field(entry, 'title')) || 'Untitled' }], { headingLevel: 2 }),
    ...paragraphOf([
      { text: facts.map((fact) => fact && `${fact} · `).join('') },
      ...(address ? linkOf([{ text: 'Link' }], address) : []),
    ]),
  ]
  const content = markdownOf(field(entry, 'content:encoded', 'content'), address ?? url)
  const summary = markdownOf(
    field(entry, 'description', 'summary', 'media:description', 'itunes:summary'),
    address ?? url,
  )
  const letters = (text: string) => text.replace(/\]\([^)\s]*\)|\P{L}/gu, '')
  // A summary is most often the start of the content.
  const repeats = content !== '' && letters(content).includes(letters(summary).slice(0, 60))
  return [renderBlocks(head), !repeats && summary, content].filter(Boolean).join('\n\n')
}

/** An RSS or Atom feed: each entry's title, date, author, link and text. */
export const read: FileReader = async (bytes, options) => {
  const root = parseXml(await decodeText(bytes, { ...options, markup: true }))
  const channel = children(root, 'channel')[0] ?? root
  const title = lineOf(field(channel, 'title'))
  const parts = [
    renderBlocks(paragraphOf([{ text: title }], { headingLevel: 1 })),
    markdownOf(field(channel, 'description', 'subtitle'), options.url),
    ...descendants(root, 'item', 'entry').map((entry) => entryMarkdown(entry, options.url)),
  ]
  return { title, sections: [{ text: parts.filter(Boolean).join('\n\n') }] }
}
