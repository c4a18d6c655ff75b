import { decodeHTML } from 'entities/decode'
import type { Block } from '../blocks.ts'
import type { FlatDom } from '../flat-dom.ts'
import { isJsonLdNode, type JsonLdNode } from '../json-ld.ts'
import type { Head } from '../metadata.ts'
import { type Payload, readPayloads } from './payloads.ts'
import { postsToHtml } from './thread-html.ts'
import { isElement, isPaywalled, MAX_DATA_DEPTH, TreeWriter, textToHtml } from './to-html.ts'

/** Less text than this is a summary or a message of the app. */
export const MIN_ARTICLE_LENGTH = 200

/** A text without the page's title that lies deeper in the data is a detail, such as a shop's terms of delivery. */
const MAX_UNTITLED_DEPTH = 4

const BODY_KEY =
  /^(?:(?:article|post|story|page|main|full|raw|rich|rendered)_?)?(?:body|content|html|text|markdown|mdx?|blocks|paragraphs)(?:_?(?:html|text|markdown|md|raw|blocks))?$|^(?:article|rendered)$/i
/** What lies under these keys is not this page's article. */
const OTHER_KEY =
  /^(?:messages|locales?|errors?|loading|fallback|template|next|prev|previous|comments|ads?|config)$|i18n|translation|dictionary|related|recommend|popular|trending|cookie|consent|footer|banner|modal|legal|terms|polic(?:y|ies)|shipping|returns|not_?found|forbidden|unauthorized/i

/** A record's title also holds under these keys and under its body's. Under any other lies a detail of it. */
const WRAPPER_KEY = /^(?:fields|attributes|data|post_stream|posts)$/

export interface EmbeddedArticle {
  html: string
  /** Its record has the page's title. */
  isTitled: boolean
}

interface Candidate {
  /** The title of the record that it lies in. */
  title: string | undefined
  depth: number
  size: number
  /** React's elements are the page itself. */
  isMarkup?: boolean
  toHtml(): string
}

/**
 * The article that a page holds in its framework's data, as HTML. The data often has other articles too, so the one
 * with the page's title is taken, or else the only one.
 */
export function findArticle(dom: FlatDom, head: Head, blocks: Block[]): EmbeddedArticle | undefined {
  const candidates = readPayloads(dom)
    .flatMap(candidatesIn)
    .filter(({ size }) => size >= MIN_ARTICLE_LENGTH)
    .sort((a, b) => b.size - a.size)
  const headline = blocks.find((block) => block.level === 1)?.text
  const names = [head.title, head.meta.get('og:title'), headline, head.url].map(simplify).join(' ')
  const titled = candidates.find(({ title }) => simplify(title) && names.includes(simplify(title)))
  const [longest] = candidates
  const isAlone =
    candidates.length === 1 && (longest?.depth ?? 0) <= MAX_UNTITLED_DEPTH && !(longest?.title && headline)
  const found = titled ?? candidates.find(({ isMarkup }) => isMarkup) ?? (isAlone ? longest : undefined)
  return found && { html: found.toHtml(), isTitled: found === titled }
}

const simplify = (text = ''): string =>
  decodeHTML(text.slice(0, 300))
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '')

function titleOf(record: JsonLdNode, resolve: Payload['resolve']): string | undefined {
  const stated = resolve(record.title ?? record.headline)
  const title = isJsonLdNode(stated) ? resolve(stated.rendered) : stated
  return typeof title === 'string' ? title : undefined
}

function candidatesIn({ roots, resolve }: Payload): Candidate[] {
  const candidates: Candidate[] = []
  const visited = new Set<unknown>()
  const writer = new TreeWriter(resolve)
  const addTree = (tree: unknown, title: string | undefined, depth: number) => {
    const before = writer.textLength
    const html = writer.write(tree)
    candidates.push({ title, depth, size: writer.textLength - before, isMarkup: isElement(tree), toHtml: () => html })
  }
  const addBody = (content: unknown, title: string | undefined, depth: number) => {
    if (typeof content !== 'string') addTree(content, title, depth)
    else candidates.push({ title, depth, size: content.length, toHtml: () => textToHtml(content) })
  }
  const visit = (reference: unknown, outerTitle: string | undefined, depth: number): void => {
    const value = resolve(reference)
    if (!isJsonLdNode(value) || visited.has(value) || depth > MAX_DATA_DEPTH) return
    visited.add(value)
    const thread = postsToHtml(value)
    if (thread) addBody(thread, outerTitle, depth)
    if (thread || isPaywalled(value, resolve)) return
    if (isElement(value)) addTree(value, undefined, depth)
    const title = titleOf(value, resolve) ?? outerTitle
    for (const [key, field] of Object.entries(value)) {
      if (OTHER_KEY.test(key)) visited.add(resolve(field))
      else if (BODY_KEY.test(key)) addBody(resolve(field), title, depth)
      visit(field, BODY_KEY.test(key) || WRAPPER_KEY.test(key) ? title : undefined, depth + 1)
    }
  }
  for (const root of roots) visit(root, undefined, 0)
  return candidates
}
