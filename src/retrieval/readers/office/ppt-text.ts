import type { Block } from '../document/blocks.ts'
import { type Piece, paragraphOf, type RunStyle } from '../document/paragraph.ts'

/** The optional fields of a run's style, in their order: the mask bits that announce each, and its size in bytes. */
type Fields = [number, number][]

const words = (...masks: number[]): Fields => masks.map((mask) => [mask, 2])
const BEFORE_TAB_STOPS: Fields = [
  ...words(0xf, 0x80, 0x10, 0x40),
  [0x20, 4],
  ...words(0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000),
]
const TAB_STOPS = 0x10_0000
const AFTER_TAB_STOPS = words(0x1_0000, 0xe_0000, 0x20_0000)
const BEFORE_POSITION: Fields = [...words(0xffff, 0x1_0000, 0x20_0000, 0x40_0000, 0x80_0000, 0x2_0000), [0x4_0000, 4]]
const POSITION = 0x8_0000

const sizeOf = (fields: Fields, mask: number) => fields.reduce((sum, [bits, size]) => sum + (mask & bits ? size : 0), 0)

/** The runs of characters, which follow those of paragraphs in a `StyleTextPropAtom`. */
function* runsOf(styles: Buffer, length: number): Generator<RunStyle & { count: number }> {
  let at = 0
  for (let covered = 0; covered <= length && at + 10 <= styles.length; ) {
    const mask = styles.readUInt32LE(at + 6)
    covered += styles.readUInt32LE(at)
    at += 10 + sizeOf(BEFORE_TAB_STOPS, mask)
    if (mask & TAB_STOPS) at += 2 + 4 * styles.readUInt16LE(at)
    at += sizeOf(AFTER_TAB_STOPS, mask)
  }
  while (at + 8 <= styles.length) {
    const [count, mask] = [styles.readUInt32LE(at), styles.readUInt32LE(at + 4)]
    at += 8 + sizeOf(BEFORE_POSITION, mask)
    const position = mask & POSITION && at + 2 <= styles.length ? styles.readInt16LE(at) : 0
    if (mask & POSITION) at += 2
    yield { count, script: position === 0 ? undefined : position > 0 ? 'sup' : 'sub' }
  }
}

/** The paragraphs of a text box, with its raised and lowered text marked. */
export function pptTextBlocks(text: string, styles: Buffer | undefined): Block[] {
  // A lone star stands for a field: the slide's number, date or footer.
  if (text.trim() === '*') return []
  const paragraphs: Piece[][] = [[]]
  let start = 0
  for (const { count, script } of [...(styles ? runsOf(styles, text.length) : []), { count: text.length }]) {
    text
      .slice(start, start + count)
      .split('\r')
      .forEach((line, at) => {
        if (at > 0) paragraphs.push([])
        paragraphs.at(-1)?.push({ text: line.replaceAll('\v', '\n'), script })
      })
    start += count
  }
  return paragraphs.flatMap((pieces) => paragraphOf(pieces))
}
