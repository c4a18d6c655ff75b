import { overlapY } from './geometry.ts'
import { runsOf } from './grouping.ts'
import { UNKNOWN, type Word } from './page-content.ts'

const isUnknown = ({ text }: Word) => text.includes(UNKNOWN) && !/[\p{L}\p{N}]/u.test(text)

/**
 * Leaves one replacement character for each stretch of unknown text, so that the words around it do not pass for a
 * whole sentence. Gives the share of the characters that are unknown.
 */
export function markUnknownText(all: Word[]): { words: Word[]; share: number } {
  if (!all.some(({ text }) => text.includes(UNKNOWN))) return { words: all, share: 0 }
  if (all.every(isUnknown)) return { words: [], share: 1 }
  const named = all.map((word, index) =>
    isBullet(word, all[index - 1], all[index + 1]) ? { ...word, text: '•' } : word,
  )
  const text = named.map((word) => word.text).join('')
  const words = runsOf(named, (a, b) => isUnknown(a) && isUnknown(b) && a.baseline === b.baseline)
    .flatMap((run) => run.slice(0, 1))
    .map((word) => ({ ...word, text: word.text.replace(/\ufffd+/g, UNKNOWN) }))
  return { words, share: 1 - text.replaceAll(UNKNOWN, '').length / text.length }
}

/** One sign at the start of a line of words. */
function isBullet(word: Word, previous: Word | undefined, next: Word | undefined): boolean {
  const startsLine = !previous || Math.abs(previous.baseline - word.baseline) > word.style.size / 2
  return (
    word.text === UNKNOWN &&
    startsLine &&
    next !== undefined &&
    overlapY(word, next) > 0 &&
    /^[^\d\ufffd]/.test(next.text)
  )
}
