import { CJK, HANGUL, LETTER } from '../../evidence/words.ts'
import type { Database } from '../../runtime/store/open-database.ts'

/** Korean text is full of English terms, but only English text has these words. */
const ENGLISH_WORDS = ['the', 'and', 'of', 'to', 'is', 'are', 'for', 'in']
const RANGES = { [HANGUL]: ['가', '\ud7a4'], [CJK]: ['\u3041', '\ua000'] }

/** Prepares a test of whether a collection has any text in a script. */
export function prepareHasScript(db: Database, passagesWith: (term: string) => number) {
  const inRange = db.prepare('SELECT 1 AS found FROM vocabulary WHERE term >= ? AND term <= ? LIMIT 1')
  return (script: number): boolean =>
    script === LETTER
      ? ENGLISH_WORDS.some((word) => passagesWith(word) > 0)
      : inRange.get(...RANGES[script as keyof typeof RANGES]) !== undefined
}
