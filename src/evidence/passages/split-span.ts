import { skipSpace, trimmedEnd } from '../blocks.ts'
import { splitsPair } from '../estimate-tokens.ts'

/** Split points, best first: the end of a line, of a sentence, of a cell or clause, then any space. */
const CUTS = [/\n/g, /[.!?](?= [A-Z가-힣])/g, /[;|](?= )|[；。]/g, /[,:](?= )|[，、]/g, /\S(?=\s)/g]

/** The best place to cut in the middle half of the span. */
export function middleCut(text: string, start: number, end: number): number {
  const from = start + ((end - start) >> 2)
  const middle = (start + end) >> 1
  const window = text.slice(from, end - (from - start))
  for (const pattern of CUTS) {
    let best = -1
    for (const { index } of window.matchAll(pattern)) {
      if (best < 0 || Math.abs(from + index - middle) < Math.abs(best - middle)) best = from + index + 1
    }
    if (best > start && best < end) return best
  }
  return splitsPair(text, middle) ? middle + 1 : middle
}

/** Calls `visit` with the span, or with its pieces if it is longer than `limit`. No piece starts or ends in a space. */
export function forEachPiece(
  text: string,
  start: number,
  end: number,
  limit: number,
  visit: (start: number, end: number) => void,
): void {
  let from = start
  while (from < end) {
    let to = end
    if (end - from > limit) to = middleCut(text, from, Math.min(end, from + Math.floor((limit * 4) / 3)))
    const last = trimmedEnd(text, from, to)
    if (last > from) visit(from, last)
    from = skipSpace(text, to, end)
  }
}
