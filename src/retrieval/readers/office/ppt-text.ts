import type { Block } from '../document/blocks.ts'
import { type Piece, paragraphOf, type RunStyle } from '../document/paragraph.ts'
import { type Appearance, colorAt, type Visibility } from '../document/visibility.ts'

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
const [STYLE, SIZE, COLOR] = [0xffff, 0x2_0000, 0x4_0000]
const BEFORE_SIZE = words(STYLE, 0x1_0000, 0x20_0000, 0x40_0000, 0x80_0000)
const BEFORE_COLOR = [...BEFORE_SIZE, ...words(SIZE)]
const BEFORE_POSITION: Fields = [...BEFORE_COLOR, [COLOR, 4]]
/** Shadow and emboss. */
const TEXT_EFFECTS = 0x210
const OWN_COLOR = 0xfe
const POSITION = 0x8_0000

const sizeOf = (fields: Fields, mask: number) => fields.reduce((sum, [bits, size]) => sum + (mask & bits ? size : 0), 0)

export interface TextContext {
  /** A slide's notes have none: the speaker sees them in any colour and size. */
  visibility?: Visibility
  /** The slide's colours, four bytes each. */
  scheme?: Buffer | undefined
}

function appearanceOf(fields: Buffer, mask: number, scheme: Buffer | undefined): Appearance {
  if (fields.length < sizeOf(BEFORE_POSITION, mask)) return {}
  const at = sizeOf(BEFORE_COLOR, mask)
  const hasEffect = mask & STYLE && fields.readUInt16LE() & mask & TEXT_EFFECTS
  const index = mask & COLOR && !hasEffect ? fields.readUInt8(at + 3) : undefined
  return {
    color: index === undefined ? 'unknown' : index === OWN_COLOR ? colorAt(fields, at) : colorAt(scheme, 4 * index),
    size: mask & SIZE ? fields.readUInt16LE(sizeOf(BEFORE_SIZE, mask)) : undefined,
  }
}

/** The runs of characters, which follow those of paragraphs in a `StyleTextPropAtom`. */
function* runsOf(
  styles: Buffer,
  length: number,
  scheme: Buffer | undefined,
): Generator<RunStyle & { count: number; appearance: Appearance }> {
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
    const appearance = appearanceOf(styles.subarray(at + 8), mask, scheme)
    at += 8 + sizeOf(BEFORE_POSITION, mask)
    const position = mask & POSITION && at + 2 <= styles.length ? styles.readInt16LE(at) : 0
    if (mask & POSITION) at += 2
    yield { count, appearance, script: position === 0 ? undefined : position > 0 ? 'sup' : 'sub' }
  }
}

/** The paragraphs of a text box, with its raised and lowered text marked. */
export function pptTextBlocks(text: string, styles: Buffer | undefined, { visibility, scheme }: TextContext): Block[] {
  // A lone star stands for a field: the slide's number, date or footer.
  if (text.trim() === '*') return []
  const paragraphs: Piece[][] = [[]]
  let start = 0
  for (const { count, script, appearance } of [
    ...(styles ? runsOf(styles, text.length, scheme) : []),
    { count: text.length },
  ]) {
    text
      .slice(start, start + count)
      .split('\r')
      .forEach((line, at) => {
        if (at > 0) paragraphs.push([])
        paragraphs.at(-1)?.push({ text: (visibility?.shown(line, appearance) ?? line).replaceAll('\v', '\n'), script })
      })
    start += count
  }
  return paragraphs.flatMap((pieces) => paragraphOf(pieces))
}
