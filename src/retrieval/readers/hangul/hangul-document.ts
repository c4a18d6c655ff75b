import { type Block, renderDocument } from '../document/blocks.ts'
import type { Piece, RunStyle } from '../document/paragraph.ts'
import { createUnread } from '../document/unread.ts'
import { type Appearance, createVisibility, type Fill, isBlank } from '../document/visibility.ts'
import { type createParagraphStyles, standardCharacters } from './paragraph-styles.ts'

export type CharacterShape = RunStyle & { appearance: Appearance }

/** The styles of an HWP or HWPX file, by their ids. */
export interface HangulStyles {
  runStyles: ReadonlyMap<number, CharacterShape>
  paragraphStyles: ReturnType<typeof createParagraphStyles>
  paragraphFills: ReadonlyMap<number, Fill>
  /** What a border fill paints. */
  fillOf(id: number): Fill
}

export type HangulDocument = ReturnType<typeof createHangulDocument>

/** The id 0 means no border fill. */
export const fillLookup = (fills: ReadonlyMap<number, Fill>) => (id: number) =>
  id === 0 ? 'transparent' : (fills.get(id) ?? 'unknown')

/** A character's border fill may be translucent, so only white is taken as it is. */
export const borderShade = (fill: Fill): Fill => (isBlank(fill) ? fill : 'unknown')

/** What the readers of both formats keep while they read. */
export function createHangulDocument(styles: HangulStyles) {
  const unread = createUnread()
  const visibility = createVisibility(unread)
  /** Page headers, footers and master pages. */
  const margins: Block[][] = []
  return {
    ...styles,
    unread,
    visibility,
    margins,
    notes: 0,
    textPiece: (text: string, shape: CharacterShape | undefined, layers?: Fill[]): Piece => ({
      text: visibility.shown(standardCharacters(text), shape?.appearance, layers),
      script: shape?.script,
      struck: shape?.struck,
    }),
    finish: (body: Block[]) => ({ sections: [{ text: renderDocument(margins.flat(), body) }], unread: unread.list() }),
  }
}
