import { shareOf } from './grouping.ts'
import type { Line } from './lines.ts'
import type { Word } from './page-content.ts'

/** Adds the text of a line to that of the lines above it, which end with `above`. */
export type JoinLines = (text: string, above: Line, next: string) => string

const NO_SPACES = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}、。]/u
/** First halves that nearly always keep their hyphen. */
const COMPOUND_START = /^(well|self|high|low|long|short|full|half|one|two|three|four|five|twenty|thirty|cross|year)$/
/** Endings and particles, which no Korean word starts with. */
const KOREAN_ENDING =
  /^(을|를|은|는|의|에|에서|에도|에게|으로|로|과|와|며|고|다|니다|습니다|하여|하고|하는|한다|된다|되는)[.,]?$/

const bare = (text: string) => text.toLowerCase().replace(/^[^\p{L}]+|(?<=\p{L})[^\p{L}]+$/gu, '')
const endsInHangul = ({ text }: Word) => /[가-힣]$/.test(text)

/** Tells from the rest of a document what a line break stood for: a space, or the middle of a word. */
export function lineJoiner(words: Word[], lines: Line[]): JoinLines {
  let vocabulary: Set<string> | undefined
  let isSpaceInKorean: ReturnType<typeof koreanSpacing> | undefined

  function keepsHyphen(start: string, end: string): boolean {
    vocabulary ??= new Set(words.map(({ text }) => bare(text)))
    if (vocabulary.has(start + end)) return false
    return vocabulary.has(`${start}-${end}`) || start.includes('-') || (COMPOUND_START.test(start) && end.length > 3)
  }

  return (text, above, next) => {
    const last = above.words.at(-1)
    const first = next.split(' ', 1)[0] ?? ''
    if (!last) return text + next
    if (/\p{L}[-‐]$/u.test(last.text)) {
      if (/^(and|or|und|oder)$/.test(first)) return `${text} ${next}`
      const keeps = /\p{Ll}-$/u.test(last.text) !== /^\p{Ll}/u.test(first) || !/^\p{LC}/u.test(first)
      return (keeps || keepsHyphen(bare(last.text), bare(first)) ? text : text.slice(0, -1)) + next
    }
    if (/[\d/][-–]$|\p{L}—$/u.test(last.text) && !last.spaceAfter) return text + next
    if (endsInHangul(last) && /^[가-힣]/.test(first)) {
      isSpaceInKorean ??= koreanSpacing(words, lines)
      return isSpaceInKorean(above, last, first) ? `${text} ${next}` : text + next
    }
    return NO_SPACES.test(last.text.slice(-1)) && NO_SPACES.test(next.charAt(0)) ? text + next : `${text} ${next}`
  }
}

/** Korean may break within a word, and has no hyphen to show it. */
function koreanSpacing(words: Word[], lines: Line[]) {
  /** For each pair of syllables: how much more often the document has it within a word than across a space. */
  const joined = new Map<string, number>()
  const add = (pair: string, by: number) => joined.set(pair, (joined.get(pair) ?? 0) + by)
  let previous: Word | undefined
  for (const word of words) {
    for (let at = 1; at < word.text.length; at++) add(word.text.slice(at - 1, at + 1), 1)
    const isSpaced = previous?.baseline === word.baseline && word.left - previous.right > 0.2 * word.style.size
    if (isSpaced && previous && previous.text.length > 1) add(previous.text.slice(-1) + word.text.charAt(0), -1)
    previous = word
  }
  // Some programs keep the space at the end of a line, so that its absence means none.
  const ends = lines.flatMap((line) => line.words.slice(-1)).filter(endsInHangul)
  const keepsSpaces = shareOf(ends, ({ spaceAfter }) => spaceAfter) > 0.1

  return (above: Line, last: Word, first: string): boolean => {
    if (last.spaceAfter) return true
    if (KOREAN_ENDING.test(first)) return false
    const evidence = joined.get(last.text.slice(-1) + first.charAt(0)) ?? 0
    if (evidence !== 0) return evidence < 0
    if (last.text.length === 1 && first.length === 1) return false
    const hasSpaces = above.words.length > 4 && above.words.slice(-4, -1).every(({ spaceAfter }) => spaceAfter)
    return !(keepsSpaces && hasSpaces) || /[을를은는의에로과와며고서및등한]$/.test(last.text)
  }
}
