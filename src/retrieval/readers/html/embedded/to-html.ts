import { escapeUTF8 as escapeHtml } from 'entities/escape'
import { marked } from 'marked'
import { entitiesIn, isJsonLdNode, type JsonLdNode } from '../json-ld.ts'
import { KNOWN_TAGS, nameKey, RAW, VOID } from '../tags.ts'

/** Data nested deeper than this is not read. */
export const MAX_DATA_DEPTH = 200
const PAYWALL_KEY = /^(?:is_?|has_?)?(?:paywall(?:ed)?|premium|locked|paid|gated|(?:subscribers?|members?)_?only)$/i

const MARKDOWN = /^(?:#{1,6} |```|[-*] |\|)|\]\(|\*\*/m
/** The Markdown parser's time grows with the square of a paragraph's marks, and its stack with their nesting. */
const isOrdinary = (paragraph: string) =>
  (paragraph.match(/[*_[<~`]/g)?.length ?? 0) < 400 && !/^[\s>*+\-\d.]{80}/m.test(paragraph.replace(/-{3,}/g, ''))

export const isPaywalled = (record: JsonLdNode, resolve: (value: unknown) => unknown): boolean =>
  Object.keys(record).some((key) => PAYWALL_KEY.test(key) && resolve(record[key]) === true)

/** A body that is HTML, Markdown or plain text, as HTML. */
export function textToHtml(text: string): string {
  const isMarkdown = MARKDOWN.test(text) && !/^\s*</.test(text)
  if (isMarkdown && text.split('\n\n').every(isOrdinary)) return marked.parse(text, { async: false })
  const isHtml = /<\/(?:p|div|h\d|li|a)>|<br\s*\/?>/i.test(text)
  return isHtml ? text : text.replaceAll('<', '&lt;').replace(/^/gm, '<p>')
}

/** An element of React's flight data: `["$", type, key, props]`. */
export const isElement = (value: unknown): value is ['$', unknown, unknown, JsonLdNode] =>
  Array.isArray(value) && value[0] === '$' && isJsonLdNode(value[3])

/** The node types of Portable Text, Contentful, ProseMirror, Lexical, Editor.js and mdast. */
const TAGS: [RegExp, string][] = [
  [/^(?:paragraph|normal|block)$/, 'p'],
  [/^head(?:ing|er)$/, 'h2'],
  [/^(?:ordered|numbered)list$/, 'ol'],
  [/^(?:unordered|bullet(?:ed)?)?list$/, 'ul'],
  [/^listitem$/, 'li'],
  [/^quote$/, 'blockquote'],
  [/^codeblock$/, 'pre'],
  [/^tablerow$/, 'tr'],
  [/^table(?:header)?cell$|^tableheader$/, 'td'],
  [/^(?:hard|line)?break$/, 'br'],
  [/^(?:hyper)?link$/, 'a'],
]

/** Writes a tree of elements or of rich text as HTML. Each node is written once, however many others refer to it. */
export class TreeWriter {
  /** The length of all the text written so far. */
  textLength = 0
  private readonly resolve: (value: unknown) => unknown
  private readonly written = new Set<unknown>()

  constructor(resolve: (value: unknown) => unknown) {
    this.resolve = resolve
  }

  write(tree: unknown): string {
    if (this.written.has(tree)) return ''
    const isParagraphs =
      Array.isArray(tree) && !isElement(tree) && tree.every((item) => typeof this.resolve(item) === 'string')
    if (isParagraphs) this.written.add(tree)
    return isParagraphs
      ? tree.map((item) => `<div>${this.node(this.resolve(item), 0, true)}</div>`).join('')
      : this.node(tree, 0)
  }

  private node(value: unknown, depth: number, mayBeMarkup = false): string {
    if (typeof value === 'number') return String(value)
    if (typeof value === 'string') return this.text(value, mayBeMarkup)
    if (!isJsonLdNode(value) || this.written.has(value) || depth > MAX_DATA_DEPTH) return ''
    this.written.add(value)
    const inner = (child: unknown) => this.node(this.resolve(child), depth + 1)
    if (isElement(value)) {
      const [, type, , props] = value
      const markup = this.resolve(entitiesIn(props.dangerouslySetInnerHTML)[0]?.__html)
      return this.element(String(type), props, () => (markup ? this.node(markup, depth, true) : inner(props.children)))
    }
    if (!Array.isArray(value)) return this.richText(value, depth, inner)
    // Nuxt Content writes an element as `[tag, props, ...children]`.
    const [tag, props] = value.slice(0, 2).map(this.resolve)
    const isTagged =
      typeof tag === 'string' && /^[a-z][\w-]*$/.test(tag) && isJsonLdNode(props) && !Array.isArray(props)
    return isTagged ? this.element(tag, props, () => value.slice(2).map(inner).join('')) : value.map(inner).join('')
  }

  /** Nuxt's payload can name one long string any number of times. */
  private text(text: string, mayBeMarkup: boolean): string {
    if (text.length > 100 && this.written.has(text)) return ''
    if (text.length > 100) this.written.add(text)
    this.textLength += text.length
    return mayBeMarkup && /<\/\w+>/.test(text) ? text : escapeHtml(text)
  }

  private richText(node: JsonLdNode, depth: number, inner: (child: unknown) => string): string {
    const read = (...keys: string[]) =>
      keys.map((key) => this.resolve(node[key])).find((value) => value != null && value !== '')
    const type = read('listItem') ? 'li' : read('tag', 'nodeType', 'type', 'style', '_type')
    if (typeof type !== 'string' && typeof read('text') !== 'string') return ''
    const name = String(type)
      .toLowerCase()
      .replace(/[-_]/g, '')
      .replace(/^heading(\d)/, 'h$1')
    const content = read('children', 'content', 'text', 'value', 'html', 'data')
    const props = read('props', 'attrs')
    const tag = TAGS.find(([pattern]) => pattern.test(name))?.[1] ?? name
    const isWhole = depth < 2 && typeof content === 'string'
    return this.element(
      isWhole && !KNOWN_TAGS.has(nameKey(tag)) ? 'div' : tag,
      isJsonLdNode(props) ? props : node,
      () =>
        typeof content === 'string'
          ? this.text(content, isWhole)
          : Array.isArray(content)
            ? this.node(content, depth + 1)
            : inner(node.data ?? node.content),
    )
  }

  /** The attributes that hide an element are kept, so that hidden text stays out. A component is only its children. */
  private element(name: string, props: JsonLdNode, children: () => string): string {
    const tag = KNOWN_TAGS.get(nameKey(name))
    if ((tag && tag.flags & RAW) || name === 'head' || isPaywalled(props, this.resolve)) return ''
    if (tag?.name !== name) return children()
    const style = this.resolve(props.style)
    const attributes = {
      class: this.resolve(props.className ?? props.class),
      href: this.resolve(props.href ?? props.url),
      hidden: this.resolve(props.hidden),
      'aria-hidden': this.resolve(props['aria-hidden']),
      style: isJsonLdNode(style) ? this.css(style) : style,
    }
    const written = Object.entries(attributes).map(([key, value]) =>
      typeof value === 'string' || value === true ? ` ${key}="${escapeHtml(String(value).slice(0, 500))}"` : '',
    )
    return `<${name}${written.join('')}>${tag.flags & VOID ? '' : `${children()}</${name}>`}`
  }

  private css(style: JsonLdNode): string {
    const declare = ([key, value]: [string, unknown]) =>
      `${key.replace(/[A-Z]/g, '-$&')}:${typeof value === 'object' ? '' : value}`
    return Object.entries(style).slice(0, 30).map(declare).join(';')
  }
}
