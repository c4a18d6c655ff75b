import { isPostHeading } from '../../core/post-heading.ts'
import { cutToTokens } from '../estimate-tokens.ts'
import { foldText } from '../words.ts'
import type { Candidate } from './rank.ts'
import type { Section } from './units.ts'

/** A longer header or heading is cut. */
export const MAX_CONTEXT_TOKENS = 100
/** A paragraph up to this long gets its heading as context, as a list item does. */
const LINE_CHARACTERS = 160

const HEADING_MARKS = /^#+\s+|^\*\*|\*\*$|\s#+$|\n\s*=+$/g
const LINK = /\[([^[\]]*)\]\((?:[^()]|\([^()]*\))*\)/g

/** In a thread, a unit always has its post's heading: who wrote it is part of what it means. */
export function contextOf(candidate: Candidate): string | undefined {
  const label = labelOf(candidate)
  const { page, unit } = candidate
  for (let section: Section | undefined = unit.section; section?.heading; section = section.parent) {
    const { heading } = section
    const line = page.source.text.slice(heading.start, Math.min(heading.end, heading.start + LINE_CHARACTERS))
    if (!isPostHeading(line)) continue
    if (heading === unit.block) return undefined
    const post = line.replace(HEADING_MARKS, '')
    return label && heading !== (unit.header ?? unit.section.heading) ? `${post}\n${label}` : post
  }
  return label
}

/**
 * What a unit needs to be understood alone: a row its table's header, and a line its heading. A sentence of a longer
 * paragraph takes the heading only if that holds a part of the query that the sentence lacks.
 */
function labelOf({ page, unit }: Candidate): string | undefined {
  const label = unit.header ?? unit.section.heading
  if (!label || label === unit.block) return undefined
  const isLine = unit.kind !== 'prose' || unit.block.end - unit.block.start <= LINE_CHARACTERS
  if (!isLine && (label.terms & ~unit.terms & ~page.title.terms) === 0) return undefined

  if (label.context === undefined) {
    const line = page.source.text
      .slice(label.start, Math.min(label.end, label.start + 40 * MAX_CONTEXT_TOKENS))
      .replace(LINK, '$1')
    const context = cutToTokens(unit.header ? line : line.replace(HEADING_MARKS, '').trim(), MAX_CONTEXT_TOKENS)
    // The reader is given the source's title anyway.
    label.context = foldText(context) === foldText(page.source.title) ? '' : context
  }
  return label.context || undefined
}
