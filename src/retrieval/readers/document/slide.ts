import type { FileSection, ReadOptions } from '../file-reader.ts'
import { type Block, renderBlocks } from './blocks.ts'

export interface Slide {
  /** From 1, with hidden slides counted. */
  number: number
  title: Block[]
  body: Block[]
  notes: Block[]
}

/** A fetched slide has its number in a heading. An indexed one has it in its citation. */
export function slideSection({ number, title, body, notes }: Slide, { url }: ReadOptions): FileSection {
  const name = renderBlocks(title).replace(/\s+/g, ' ')
  const parts = [renderBlocks(body), notes.length > 0 ? `Notes: ${renderBlocks(notes)}` : '']
  const isEmpty = !name && !parts.some(Boolean)
  const heading = url && !isEmpty ? `## Slide ${number}${name && `: ${name}`}` : name
  return {
    place: { slide: number },
    headings: name ? [name] : [],
    text: [heading, ...parts].filter(Boolean).join('\n\n'),
  }
}
