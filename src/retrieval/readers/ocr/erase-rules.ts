import type { GrayImage } from './gray-image.ts'

const DARK = 185
const WHITE = 255
/** No stroke of a letter is this long, in pixels at 200 dpi. */
const MIN_RULE_LENGTH = 90
/** A rule has paper this far away on both sides. A filled area does not. */
const CLEARANCE = 6
/** The blurred edge of a rule. */
const EDGE = 2

/** Erases the lines of tables and frames. Tesseract skips the text that they enclose, or reads them as letters. */
export function eraseRules({ width, height, pixels }: GrayImage): GrayImage {
  const erased = pixels.slice()
  // Larger images are taken to be finer scans of a like page.
  const minLength = MIN_RULE_LENGTH * Math.max(1, Math.min(width, height) / 1700)

  /** `along` and `across` are the steps to the next pixel in the rule's direction, and at right angles to it. */
  function eraseIfThin(first: number, length: number, along: number, across: number) {
    let clear = 0
    for (let at = first; at < first + length * along; at += along)
      if (!isDark(pixels[at - CLEARANCE * across]) && !isDark(pixels[at + CLEARANCE * across])) clear++
    if (clear < length / 2) return
    for (let at = first; at < first + length * along; at += along)
      for (let side = -EDGE; side <= EDGE; side++) erased[at + side * across] = WHITE
  }

  function scan(lines: number, length: number, along: number, across: number) {
    for (let line = 0; line < lines; line++) {
      let run = 0
      for (let step = 0; step <= length; step++) {
        const at = line * across + step * along
        if (step < length && isDark(pixels[at])) run++
        else {
          if (run >= minLength) eraseIfThin(at - run * along, run, along, across)
          run = 0
        }
      }
    }
  }

  scan(height, width, 1, width)
  scan(width, height, width, 1)
  return { width, height, pixels: erased }
}

const isDark = (pixel = WHITE) => pixel < DARK
