const UNUSUAL = /[^\0-~가-힣]/
const PIECE = /([\0-~가-힣]+)|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[\s\S]/gu
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/u
const DASH = /[\p{Pd}−ㅡー]/u

export interface Folded {
  text: string
  /** Where the character at this offset began in the original. */
  startOf(offset: number): number
  /** Where the character before this offset ended in the original. */
  endOf(offset: number): number
}

const same = (offset: number) => offset

/** The text as it looks: full-width forms, odd dashes and spaces and NFD Hangul made plain, invisible marks dropped. */
export function fold(original: string): Folded {
  if (!UNUSUAL.test(original)) return { text: original, startOf: same, endOf: same }
  let text = ''
  const starts: number[] = []
  const ends: number[] = []
  for (const { 0: piece, 1: plain, index } of original.matchAll(PIECE)) {
    const folded = plain ?? (INVISIBLE.test(piece) ? '' : DASH.test(piece) ? '-' : piece.normalize('NFKC'))
    text += folded
    for (let i = 0; i < folded.length; i++) {
      starts.push(plain ? index + i : index)
      ends.push(plain ? index + i + 1 : index + piece.length)
    }
  }
  return { text, startOf: (offset) => starts[offset] ?? original.length, endOf: (offset) => ends[offset - 1] ?? 0 }
}
