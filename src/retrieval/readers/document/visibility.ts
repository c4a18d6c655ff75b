import type { Unread } from './unread.ts'

/** A colour as 0xRRGGBB. A picture, a pattern, and whatever else a reader cannot work out, is `unknown`. */
export type Fill = number | 'unknown' | 'transparent'

/** How a run of text is drawn. What a file leaves unsaid never hides it. */
export interface Appearance {
  color?: Fill | undefined
  /** In points. */
  size?: number | undefined
  /** Its own highlight and shading. */
  fills?: readonly Fill[] | undefined
}

export type Visibility = ReturnType<typeof createVisibility>

export const WHITE = 0xff_ffff
/** In points. */
const MIN_LEGIBLE_SIZE = 1
/** Colours look the same if no channel differs by more than this. */
const SAME_COLOR_DISTANCE = 5

/** From `RRGGBB`, with or without a `#`. */
export const hexColor = (hex = ''): Fill =>
  /^#?[\da-f]{6}$/i.test(hex) ? Number.parseInt(hex.slice(-6), 16) : 'unknown'

/** From the bytes of red, green and blue. */
export const colorAt = (data: Buffer | undefined, at = 0): Fill =>
  data && at + 3 <= data.length ? data.readUIntBE(at, 3) : 'unknown'

export const isBlank = (fill: Fill) => fill === 'transparent' || fill === WHITE

/** Programs differ on which of two layers shows, and where. So a background is known only while no layer changes it. */
export const backgroundOf = (base: Fill, layers: readonly Fill[]): Fill =>
  layers.every((fill) => fill === 'transparent' || fill === base) ? base : 'unknown'

const looksSame = (a: number, b: number) =>
  [0, 8, 16].every((shift) => Math.abs(((a >> shift) & 0xff) - ((b >> shift) & 0xff)) <= SAME_COLOR_DISTANCE)

function isInvisible({ color, size = 0, fills = [] }: Appearance, background: Fill): boolean {
  if (color === 'transparent' || (size > 0 && size <= MIN_LEGIBLE_SIZE)) return true
  // To some programs, a white highlight means none.
  const highlight = fills.find((fill) => !isBlank(fill))
  const behind = backgroundOf(highlight ?? background, fills)
  return typeof color === 'number' && typeof behind === 'number' && looksSame(color, behind)
}

/** Leaves out text that nobody can see: it is tiny, transparent, or in the colour that is known to be behind it. */
export function createVisibility(unread: Unread) {
  let background: Fill = 'unknown'

  /** Reads a page or a shape that has this background. */
  function on<T>(own: Fill, read: () => T): T {
    const outer = background
    background = own
    const result = read()
    background = outer
    return result
  }

  return {
    on,
    /** Reads a part, such as a cell or a paragraph, that lays these fills over the background. */
    over: <T>(layers: readonly Fill[], read: () => T) => on(backgroundOf(background, layers), read),
    /** Invisible text still takes up room, so a space stands in for it. */
    shown(text: string, appearance: Appearance | undefined, layers: readonly Fill[] = []): string {
      if (!appearance || !isInvisible(appearance, backgroundOf(background, layers)) || !text.trim()) return text
      unread.name('hidden text')
      return ' '
    },
  }
}
