import { type Block, type BlockKind, readBlocks, type Span } from '../blocks.ts'
import { forEachSentence } from '../sentences.ts'
import { isWide } from '../words.ts'
import { forEachPiece } from './split-span.ts'

/** A longer sentence, row or piece of code is ranked in pieces; the second limit is for Korean, Chinese and Japanese. */
export const MAX_UNIT_CHARACTERS = 420
export const MAX_WIDE_UNIT_CHARACTERS = 180

/** The query terms and word counts of a unit or a title. */
export class TermCounts {
  /** A bit for each query term that it holds, and for each that it holds only as a related word. */
  terms = 0
  related = 0
  /** A bit for each term that comes right after the term before it in the query. */
  pairs = 0
  matches = 0
  words = 0
  /** Capitalised words and numbers that are not in the query. Answers often are one of these. */
  names = 0
  numbers = 0
  /** Characters of hidden URLs. */
  hidden = 0
}

/** What is ranked: a sentence, heading, table row or piece of code, with its place in the page. */
export class Unit extends TermCounts implements Span {
  readonly source: number
  readonly start: number
  readonly end: number
  readonly kind: BlockKind
  /** The block and the section that hold it. */
  readonly block: MatchedBlock
  readonly section: Section
  /** For a table row, the table's header. */
  readonly header: MatchedBlock | undefined

  /** The probability that it contains the answer, per character. */
  gain = 0

  constructor(
    source: number,
    start: number,
    end: number,
    block: MatchedBlock,
    section: Section,
    header: MatchedBlock | undefined,
  ) {
    super()
    this.source = source
    this.start = start
    this.end = end
    this.kind = block.kind
    this.block = block
    this.section = section
    this.header = header
  }
}

/** A block, with the query terms of all its units. */
export interface MatchedBlock extends Block {
  terms: number
  /** For a heading or a header, its text as a context, once that is known. */
  context: string | undefined
}

export interface Section {
  heading: MatchedBlock | undefined
  parent: Section | undefined
  terms: number
}

const DELIMITER_ROW = /^\|[-:| ]*-[-:| ]*$/
const cellsOf = (text: string, row: Span) => text.slice(row.start, row.end).split('|').length - 2

/** Whether a table's first row names its columns. Without a delimiter row, it must at least have the table's shape. */
function isHeader(text: string, first: Block, second: Block | undefined): boolean {
  if (second?.kind !== 'row' || !/[^|\s]/.test(text.slice(first.start, first.end))) return false
  if (DELIMITER_ROW.test(text.slice(second.start, second.end))) return true
  const cells = cellsOf(text, first)
  return cells > 2 && cells === cellsOf(text, second)
}

function sectionUnder(heading: MatchedBlock, current: Section): Section {
  let parent = current
  while (parent.parent && (parent.heading?.level ?? 0) >= heading.level) parent = parent.parent
  return { heading, parent, terms: 0 }
}

/** The units of one source, in order. */
export function unitsOf(text: string, source: number): Unit[] {
  const units: Unit[] = []
  const blocks = readBlocks(text)
  let section: Section = { heading: undefined, parent: undefined, terms: 0 }
  let tableHeader: MatchedBlock | undefined
  let header: MatchedBlock | undefined
  let group: MatchedBlock
  const addUnit = (start: number, end: number) => units.push(new Unit(source, start, end, group, section, header))
  const addSentence = (start: number, end: number) => {
    const wide =
      end - start > MAX_WIDE_UNIT_CHARACTERS && isWide(text.slice(start, Math.min(end, start + MAX_UNIT_CHARACTERS)))
    forEachPiece(text, start, end, wide ? MAX_WIDE_UNIT_CHARACTERS : MAX_UNIT_CHARACTERS, addUnit)
  }

  for (const [index, block] of blocks.entries()) {
    group = { start: block.start, end: block.end, kind: block.kind, level: block.level, terms: 0, context: undefined }
    if (block.kind === 'heading') section = sectionUnder(group, section)
    header = undefined
    if (block.kind === 'row') {
      const before = blocks[index - 1]
      if (before?.kind === 'row' && text.indexOf('\n', before.end) === text.lastIndexOf('\n', block.start))
        header = tableHeader
      else tableHeader = isHeader(text, block, blocks[index + 1]) ? group : undefined
    }
    forEachSentence(text, block, addSentence)
  }
  return units
}
