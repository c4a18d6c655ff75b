import { Marked, type MarkedToken } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import type { Annotation } from '../api/types.ts'

/** A noncharacter. It is taken out of all text first, so a page or a model cannot forge a citation. */
const MARK = '\ufdd0'
const CITATION = new RegExp(`^${MARK}(\\d+) ([^${MARK}]*)${MARK}`)

export interface CitationToken {
  type: 'citation'
  raw: string
  /** An index into the annotations. */
  index: number
  label: string
}

// Without the extension, the emphasis in **50%**를 would not close.
const markdown = new Marked(cjkFriendly(), {
  tokenizer: {
    html: () => undefined,
    // Markup stays text. A table's cell has no other way to break a line.
    tag(source) {
      const raw = /^<br ?\/?>/.exec(source)?.[0]
      return raw ? { type: 'html', raw, text: raw, inLink: false, inRawBlock: false, block: false } : undefined
    },
    // 2*3*4 is arithmetic.
    emStrong: (source, _, before = '') => (/\d/.test(before) && /^\*\d/.test(source) ? undefined : false),
    // Korean writes a range as 3~5, which is no strike-through.
    del: (source) => (source.startsWith('~~') ? false : undefined),
  },
  extensions: [
    {
      name: 'citation',
      level: 'inline',
      start: (source) => source.indexOf(MARK),
      tokenizer(source): CitationToken | undefined {
        const [raw, index, label = ''] = CITATION.exec(source) ?? []
        return raw ? { type: 'citation', raw, index: Number(index), label: decodeURIComponent(label) } : undefined
      },
    },
  ],
})

export function tokensOf(text: string): MarkedToken[] {
  try {
    return markdown.lexer(text) as MarkedToken[]
  } catch {
    // Nesting thousands deep overflows the parser's stack.
    return [{ type: 'code', codeBlockStyle: 'indented', raw: text, text }]
  }
}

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
