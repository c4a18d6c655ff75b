import type { ComponentChildren } from 'preact'

/** A noncharacter that stands at both ends of each highlighted run. */
const EDGE = '\ufdd1'

/** A line or a cell, without the Markdown at its ends, which an edge would break. */
const RUN = /(^ *\d+[.)] )|[\p{L}\p{N}&](?:[^|\n]*[\p{L}\p{N};])?(?:[.!?%]+(?=\s|$))?/gmu

export interface Span {
  start: number
  end: number
}

/** The text with edges around the words in `span`, and with none that it brought itself. */
export function withHighlight(source: string, span: Span | undefined): string {
  const text = source.replaceAll(EDGE, '\ufffd')
  if (!span) return text
  const marked = text.slice(span.start, span.end).replace(RUN, (run, listNumber) => listNumber ?? EDGE + run + EDGE)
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
