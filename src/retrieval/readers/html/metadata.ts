import { decodeHTML } from 'entities/decode'
import type { Block } from './blocks.ts'
import { isoDate } from './dates.ts'
import { collapseWhitespace, type FlatDom, type Node } from './flat-dom.ts'
import { type JsonLd, readJsonLd } from './json-ld.ts'
import { dropInvisible } from './markdown/escape.ts'
import { ATTRIBUTE } from './tags.ts'

/** A longer title or author is cut to this many characters. */
export const MAX_FIELD_LENGTH = 300

export interface Head {
  title: string
  /** Each `<meta>` by its lower-case name, property or `http-equiv`. The first of a name counts. */
  meta: Map<string, string>
  linked: JsonLd
  language: string
  /** The page's own address, as given or else as it states it. */
  url: string | undefined
  /** What relative addresses are relative to. */
  base: string | undefined
  /** The address of the same page as Markdown. */
  markdownUrl: string | undefined
  isPaywalled: boolean
}

export interface Metadata {
  title: string
  author?: string
  /** The day it was published, as `YYYY-MM-DD`. */
  date?: string
  /** The day it was last changed, where that is later than `date`. */
  updated?: string
  /** Where the page says that it can be had as Markdown. */
  markdownUrl?: string
  /** A language tag, such as `ko` or `en-GB`. */
  language?: string
}

export function readHead(dom: FlatDom, givenUrl: string | undefined): Head {
  const meta = new Map<string, string>()
  let [title, language, canonical, base] = ['', '', '', '']
  for (const node of dom.metadata) {
    const read = (key: number) => dom.attribute(node, key)
    const { name } = node.tag
    if (name === 'title') title ||= dom.text(node)
    else if (name === 'html') language ||= read(ATTRIBUTE.lang)
    else if (name === 'base') base ||= read(ATTRIBUTE.href)
    else if (name === 'link' && read(ATTRIBUTE.rel) === 'canonical') canonical ||= read(ATTRIBUTE.href)
    else if (name === 'meta') {
      const key = read(ATTRIBUTE.property) || read(ATTRIBUTE.name) || read(ATTRIBUTE.itemprop)
      const lower = (key || read(ATTRIBUTE['http-equiv'])).toLowerCase()
      if (!meta.get(lower)) meta.set(lower, read(ATTRIBUTE.content))
    }
  }
  const alternate = dom.metadata.find((node) => node.tag.name === 'link' && isMarkdownAlternate(dom, node))
  const markdown = alternate && dom.attribute(alternate, ATTRIBUTE.href)
  const linked = readJsonLd(dom)
  const url = toHttpUrl(givenUrl) ?? toHttpUrl(canonical) ?? toHttpUrl(meta.get('og:url'))
  return {
    title: clean(title),
    meta,
    linked,
    language,
    url,
    base: toHttpUrl(base, url) ?? url,
    markdownUrl: toHttpUrl(markdown, toHttpUrl(base, url) ?? url),
    isPaywalled:
      linked.isPaywalled ||
      /^false$/i.test(meta.get('isaccessibleforfree') ?? '') ||
      /^(?:locked|metered)$/i.test(meta.get('article:content_tier') ?? ''),
  }
}

const isMarkdownAlternate = (dom: FlatDom, link: Node): boolean =>
  /^text\/(?:x-)?markdown\b/i.test(dom.attribute(link, ATTRIBUTE.type)) &&
  /\balternate\b/i.test(dom.attribute(link, ATTRIBUTE.rel))

/** The absolute form of an `http` or `https` address; nothing for any other. */
export function toHttpUrl(reference: string | undefined, base?: string): string | undefined {
  const url = reference ? URL.parse(reference, base) : null
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined
}

const AUTHOR_NAMES = ['author', 'article:author', 'citation_author', 'dc.creator', 'dable:author', 'parsely-author']
const DATE_NAMES = [
  ...['article:published_time', 'datepublished', 'citation_publication_date', 'citation_date', 'date', 'dc.date'],
  ...['dcterms.created', 'dc.date.issued', 'pubdate', 'publishdate', 'publish_date', 'og:regdate', 'parsely-pub-date'],
]

const UPDATED_NAMES = [
  'article:modified_time',
  'og:updated_time',
  'datemodified',
  'dcterms.modified',
  'dc.date.modified',
  'last-modified',
  'revised',
  'ms.date',
]
const UPDATED_LINE =
  /^(?:this (?:page|article) was |page )?(?:last (?:updated?|modified|edited|revised)|updated|(?:최종 ?)?(?:수정|업데이트)일?)(?: on| at)?[ :]*(.{8,40})/i

export function readMetadata(dom: FlatDom, head: Head, blocks: Block[]): Metadata {
  const { meta, linked } = head
  const author =
    [linked.author && decodeHTML(linked.author), ...AUTHOR_NAMES.map((name) => meta.get(name))].find(
      (name) => name?.trim() && !/^https?:/.test(name),
    ) ?? shownAuthor(dom, blocks)
  const date =
    [linked.date, ...DATE_NAMES.map((name) => meta.get(name))].map(isoDate).find(Boolean) ?? shownDate(dom, blocks)
  const updated =
    [linked.updated, ...UPDATED_NAMES.map((name) => meta.get(name))].map(isoDate).find(Boolean) ?? shownUpdate(blocks)
  const language = [head.language, meta.get('content-language'), meta.get('og:locale'), linked.language]
    .map((tag) => tag?.trim().replace('_', '-'))
    .find((tag) => tag && /^[a-z]{2,3}(?:-[a-z\d]{2,8}){0,3}$/i.test(tag))
  return {
    title: titleOf(head, blocks),
    ...(author && { author: clean(author).replace(/^by:? /i, '') }),
    ...(date && { date }),
    ...(updated && updated > (date ?? '') && { updated }),
    ...(head.markdownUrl && { markdownUrl: head.markdownUrl }),
    ...(language && { language }),
  }
}

const SEPARATOR = /^\s*[|\-–—:·•»<>/]|[|\-–—:·•»<>/]\s*$/

/** The page's `<title>`, less the site's name where a heading or the page's own data shows which part that is. */
function titleOf({ title, meta, linked }: Head, blocks: Block[]): string {
  const headings = blocks.filter((block) => block.level === 1).map((block) => block.text)
  const stated = [meta.get('og:title'), linked.headline && decodeHTML(linked.headline)]
  const candidates = [...stated, ...headings.slice(0, 5)].map((text) => clean(text ?? '')).filter(Boolean)
  if (!title) return candidates[0] ?? clean(blocks.find((block) => block.level > 0)?.text ?? '')
  const site = clean(meta.get('og:site_name') ?? '')
  // Many sites keep `h1` for their logo, and set the headline in a lower heading.
  const lower = blocks.filter((block) => block.level > 1 && title.startsWith(block.text)).map((block) => block.text)
  const part = [...candidates, ...lower].find((text) => {
    if (text === site || text.length * 3 < title.length) return false
    if (title.startsWith(text)) return SEPARATOR.test(title.slice(text.length))
    return title.endsWith(text) && text.length * 2 > title.length && SEPARATOR.test(title.slice(0, -text.length))
  })
  return part ?? (title === site ? (candidates[0] ?? title) : title)
}

/** The first visible element, outside menus and side bars, that passes the test. */
function findShown(blocks: Block[], test: (element: Node) => boolean): Node | undefined {
  for (const block of blocks) {
    if (block.text.length > 200 || block.kind !== 'text') continue
    if (block.owner.inBoilerplate && block.owner.tag.name !== 'footer') continue
    for (const { parent } of block.pieces) if (parent && test(parent)) return parent
  }
  return undefined
}

function shownAuthor(dom: FlatDom, blocks: Block[]): string | undefined {
  const isAuthor = (element: Node | undefined) =>
    element !== undefined &&
    (dom.attribute(element, ATTRIBUTE.rel) === 'author' || dom.attribute(element, ATTRIBUTE.itemprop) === 'author')
  const element = findShown(
    blocks,
    (node) => node.size < 80 && node.end === node.index + 2 && (isAuthor(node) || isAuthor(node.parent)),
  )
  return element && dom.textInside(element).trim()
}

function shownDate(dom: FlatDom, blocks: Block[]): string | undefined {
  const time = findShown(blocks, (node) => node.tag.name === 'time' && dom.has(node, ATTRIBUTE.datetime))
  return time && isoDate(dom.attribute(time, ATTRIBUTE.datetime))
}

/** A page that lists other pages has such a line for each, and none of them is its own. */
function shownUpdate(blocks: Block[]): string | undefined {
  const days = new Set<string>()
  for (const { text } of blocks) {
    const line = text.length > 14 && text.length < 120 ? UPDATED_LINE.exec(text) : null
    const day = line && isoDate(line[1])
    if (day) days.add(day)
  }
  return days.size === 1 ? [...days][0] : undefined
}

const clean = (text: string): string =>
  collapseWhitespace(dropInvisible(text)).slice(0, MAX_FIELD_LENGTH).toWellFormed()
