import type { ComponentChildren } from 'preact'

/** A noncharacter that stands at both ends of each highlighted run. */
const EDGE = '\ufdd1'

/** A line or a cell, without the Markdown at its ends, which an edge would break. */
const RUN = /(^ *\d+[.)] )|[\p{L}\p{N}&](?:[^|\n]*[\p{L}\p{N};])?(?:[.!?%]+(?=\s|$))?/gmu

const LINK_ADDRESS = /(\]\((?:[^\s()\\]|\\.|\([^\s()]*\)){0,2000}\))/
/** Images, the addresses of links, and brackets. */
const LINK_MARKUP = new RegExp(String.raw`!\[[^\]\n]{0,500}${LINK_ADDRESS.source}|${LINK_ADDRESS.source}|[[\]]`, 'g')

export interface Span {
  start: number
  end: number
}

/** Where `quote` stands in `text`. A search quotes a page without its links, so their markup need not agree. */
export function spanOf(quote: string, text: string): Span | undefined {
  const exact = text.indexOf(quote)
  if (exact >= 0) return { start: exact, end: exact + quote.length }
  const words = quote.replace(LINK_MARKUP, '')
  let start = text.replace(LINK_MARKUP, '').indexOf(words)
  if (start < 0) return undefined
  let end = start + words.length
  for (const { index, 0: markup } of text.matchAll(LINK_MARKUP)) {
    if (index >= end) break
    if (index <= start) start += markup.length
    end += markup.length
  }
  return { start, end }
}

const withEdges = (text: string) => text.replace(RUN, (run, listNumber) => listNumber ?? EDGE + run + EDGE)

/** The text with edges around the words in `span`, and with none that it brought itself. */
export function withHighlight(source: string, span: Span | undefined): string {
  const text = source.replaceAll(EDGE, '\ufffd')
  if (!span) return text
  // An edge in a link's address would be lost with it, and the highlight would run on.
  const pieces = text.slice(span.start, span.end).split(LINK_ADDRESS)
  const marked = pieces.map((piece, index) => (index % 2 === 0 ? withEdges(piece) : piece)).join('')
  return text.slice(0, span.start) + marked + text.slice(span.end)
}

export const withoutHighlight = (text: string) => text.replaceAll(EDGE, '')

/** Give it a block's texts in order: a highlight may start in one and end in a later one. */
export function createHighlighter(): (text: string) => ComponentChildren {
  let isOn = false
  return (text) => {
    if (!isOn && !text.includes(EDGE)) return text
    return text.split(EDGE).map((piece, index) => {
      if (index > 0) isOn = !isOn
      return isOn && piece ? <mark key={index}>{piece}</mark> : piece
    })
  }
}
