import { Marked, type Token } from 'marked'
import type { Annotation } from '../api/types.ts'
import { words } from '../words/words.ts'
import { WEB_ADDRESS } from './web-link.tsx'

/** A noncharacter. It is taken out of all text first, so a page or a model cannot forge a citation. */
const MARK = '\ufdd0'
const CITATION = new RegExp(`^${MARK}(\\d+) ([^${MARK}]*)${MARK}`)

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)

const linked = (href: string, html: string) =>
  WEB_ADDRESS.test(href) ? `<a href="${escaped(href)}" target="_blank" rel="noopener noreferrer">${html}</a>` : html

const markdown = new Marked({
  tokenizer: {
    html: () => undefined,
    // Markup stays text. A table's cell has no other way to break a line.
    tag(source) {
      const raw = /^<br ?\/?>/.exec(source)?.[0]
      return raw ? { type: 'html', raw, text: '<br>', inLink: false, inRawBlock: false, block: false } : undefined
    },
    // Korean writes a range as 3~5, which is no strike-through.
    del: (source) => (source.startsWith('~~') ? false : undefined),
  },
  renderer: {
    link({ href, tokens }) {
      return linked(href, this.parser.parseInline(tokens))
    },
    image: ({ text }) => escaped(`[${words.image}${text && `: ${text}`}]`),
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
    // The page has its own first two levels.
    heading({ depth, tokens }) {
      const tag = `h${Math.min(depth + 2, 6)}`
      return `<${tag}>${this.parser.parseInline(tokens)}</${tag}>`
    },
  },
  extensions: [
    {
      name: 'citation',
      level: 'inline',
      start: (source) => source.indexOf(MARK),
      tokenizer(source) {
        const [raw, index, label] = CITATION.exec(source) ?? []
        return raw ? { type: 'citation', raw, index, label: decodeURIComponent(label ?? '') } : undefined
      },
      renderer: ({ index, label }) => `<button type="button" value="${index}">${escaped(label)}</button>`,
    },
  ],
})

/** The text with a mark in place of each citation's link. */
export function withCitationMarks(text: string, annotations: readonly Annotation[]): string {
  const clean = text.toWellFormed().replaceAll(MARK, '\ufffd')
  if (annotations.length === 0) return clean
  const points = [...clean]
  let marked = ''
  let at = 0
  for (const [index, { url_citation: citation }] of annotations.entries()) {
    if (citation.start_index < at) continue
    const span = points.slice(citation.start_index, citation.end_index).join('')
    const label = (/^\(?\[(.*)\]\(/s.exec(span)?.[1] ?? span).replace(/\\(.)/g, '$1')
    // Encoded, the label cannot end a table's cell or an emphasis.
    const encoded = encodeURIComponent(label).replace(/[*_~]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
    marked += `${points.slice(at, citation.start_index).join('')}${MARK}${index} ${encoded}${MARK}`
    at = citation.end_index
  }
  return marked + points.slice(at).join('')
}

/** More text can still change the last block, and join it to the one before, across the space between them. */
const OPEN_TOKENS = 3

const toHtml = (token: Token) => markdown.parser([token])

/** Gives the HTML of each block. While a text grows, only its end is parsed again. */
export function createBlockReader(): (text: string, growing: boolean) => string[] {
  let settled = { text: '', blocks: [] as string[] }
  return (source, growing) => {
    const text = source.replace(/\r\n?/g, '\n')
    if (!growing || !text.startsWith(settled.text)) settled = { text: '', blocks: [] }
    try {
      const tokens = markdown.lexer(text.slice(settled.text.length))
      const closed = tokens.slice(0, -OPEN_TOKENS)
      settled = {
        text: settled.text + closed.map(({ raw }) => raw).join(''),
        blocks: [...settled.blocks, ...closed.map(toHtml)],
      }
      return [...settled.blocks, ...tokens.slice(-OPEN_TOKENS).map(toHtml)].filter(Boolean)
    } catch {
      // Nesting thousands deep overflows the parser's stack.
      return [`<pre>${escaped(text)}</pre>`]
    }
  }
}
