import { withoutEnding } from '../stop-words.ts'
import { HANGUL, LETTER, scriptOf } from '../words.ts'
import {
  firstGroupOf,
  mayReach,
  mayStartAlike,
  outlineOf,
  type SoundOutline,
  soundLikeness,
  soundOf,
} from './sounds.ts'
import type { TableWord } from './table-words.ts'
import type { WordTable } from './word-table.ts'

/** The least likeness in sound for a match. A word that the table knows is seldom a name, so it needs more. */
const SOUNDS_ALIKE = { unknown: 0.62, known: 0.76, common: 0.7 }
const SOUND_BONUS = 0.15

/** A commoner word than this, in bits, is seldom a name, or is one that the table knows. */
const NAME_WEIGHT = { latin: 13, other: 14.5 }

interface Sounding {
  /** None for a word that is not likely to be a name. */
  sounds: string[]
  least: number
  isLatin: boolean
}

function soundingOf({ text, row, weight, written }: TableWord): Sounding {
  const script = scriptOf(written.charCodeAt(0))
  if (script === LETTER) {
    const least = weight > NAME_WEIGHT.latin ? SOUNDS_ALIKE.unknown : SOUNDS_ALIKE.common
    return { sounds: [soundOf(written)], least, isLatin: true }
  }
  const bare = script === HANGUL ? withoutEnding(written) : written
  if (row >= 0 && text.length >= Math.min(3, bare.length))
    return {
      sounds: weight > NAME_WEIGHT.other ? [...new Set([text, bare])].map(soundOf) : [],
      least: SOUNDS_ALIKE.known,
      isLatin: false,
    }
  // Only the sound shows whether the last syllable of a Korean name is a particle: 시카고, 해리가.
  const forms = new Set([written, bare, written.replace(/[이가의와과도에]$/, '')])
  return { sounds: [...forms].map(soundOf), least: SOUNDS_ALIKE.unknown, isLatin: false }
}

/** Tells how well words of another language match each of a few given words, from 0 to 1. */
export class WordMatcher {
  readonly #table: WordTable
  readonly #words: readonly TableWord[]
  /** For an English word's row, its strength in each given word's vector. */
  readonly #byLink = new Map<number, Float32Array>()
  /** Nearly every lookup misses, and this says so faster than the map. */
  readonly #isLinked: Uint8Array
  readonly #soundings: Sounding[]
  readonly #outlines: SoundOutline[]
  /** A bit for each Latin letter that a word may start with, and sound like a given one. */
  #firstLetters = 0

  constructor(table: WordTable, words: readonly TableWord[]) {
    this.#table = table
    this.#words = words
    this.#soundings = words.map(soundingOf)
    this.#outlines = this.#soundings.flatMap(({ sounds, least }) => sounds.map((sound) => outlineOf(sound, least)))
    const sounds = this.#soundings.flatMap(({ sounds }) => sounds)
    for (let letter = 0x61; letter <= 0x7a; letter++)
      if (sounds.some((sound) => mayStartAlike(sound, letter))) this.#firstLetters |= 1 << letter
    this.#isLinked = new Uint8Array(table.englishRows)
    for (const [at, { row }] of words.entries()) {
      for (let nth = 0; nth < this.#linksOf(row); nth++) {
        const link = table.linkOf(row, nth)
        const strengths = this.#byLink.get(link) ?? new Float32Array(words.length)
        strengths[at] = table.strengthOf(row, nth)
        this.#byLink.set(link, strengths)
        this.#isLinked[link] = 1
      }
    }
  }

  /** An English word stands for itself alone. */
  #linksOf(row: number): number {
    if (row < 0) return 0
    return row < this.#table.englishRows ? 1 : this.#table.width
  }

  /** By meaning, or by spelling where the table lacks the word. Undefined if it matches none. Do not change the result. */
  byMeaning({ text, row }: TableWord): Float32Array | undefined {
    if (row >= 0) return this.byRow(row)
    const words = this.#words
    return words.some((word) => word.text === text)
      ? Float32Array.from(words, (word) => +(word.text === text))
      : undefined
  }

  /** The stems of the English words that match some given word this well. */
  englishMatches(least: number): string[] {
    const rows = [...this.#byLink].filter(([, strengths]) => strengths.some((strength) => strength >= least))
    return rows.flatMap(([row]) => this.#table.spellingsOf(row))
  }

  /** The rows of a script's words that match some given word, in order. Those weaker than `least` may be left out. */
  matchingRows(script: number, least = 0): number[] {
    const table = this.#table
    const [first, end] = table.rowsOf(script)
    const isMatch = new Uint8Array(end)
    for (const [link, strengths] of this.#byLink) {
      if (strengths.every((strength) => strength < least)) continue
      for (const row of script === LETTER ? [link] : table.rowsLinkedTo(link)) if (row < end) isMatch[row] = 1
    }
    const rows: number[] = []
    for (let row = isMatch.indexOf(1, first); row >= 0; row = isMatch.indexOf(1, row + 1))
      if (table.weightOf(row) > 0) rows.push(row)
    return rows
  }

  byRow(row: number): Float32Array | undefined {
    const table = this.#table
    if (row < table.englishRows) return this.#isLinked[row] ? this.#byLink.get(row) : undefined
    let matches: Float32Array | undefined
    for (let nth = 0; nth < table.width; nth++) {
      const link = table.linkOf(row, nth)
      if (!this.#isLinked[link]) continue
      const strengths = this.#byLink.get(link) as Float32Array
      const own = table.strengthOf(row, nth)
      matches ??= new Float32Array(strengths.length)
      for (let at = 0; at < strengths.length; at++)
        matches[at] = Math.max(matches[at] as number, Math.min(own, strengths[at] as number))
    }
    return matches
  }

  /** Whether a word that starts with this Latin letter, by its code, could match by sound. */
  maySoundAlike(letter: number): boolean {
    return ((this.#firstLetters >> letter) & 1) === 1
  }

  /** Whether the Korean word between two offsets could match by sound. It makes no string. */
  maySoundAlikeAt(text: string, start: number, end: number): boolean {
    const first = firstGroupOf(text.charCodeAt(start))
    return this.#outlines.some((outline) => outline.first === first && mayReach(outline, text, start, end))
  }

  /** `byMeaning`, and by sound too, as 해리 포터 matches Harry Potter. It is slower, so it is for likely names. */
  byMeaningOrSound(word: TableWord): Float32Array | undefined {
    let matches = this.byMeaning(word)
    let own: Sounding | undefined
    for (let at = 0; at < this.#soundings.length; at++) {
      const given = this.#soundings[at] as Sounding
      if (!given.sounds.some((sound) => mayStartAlike(sound, word.written.charCodeAt(0)))) continue
      own ??= soundingOf(word)
      if (given.isLatin && own.isLatin) continue
      let likeness = 0
      for (const a of given.sounds) for (const b of own.sounds) likeness = Math.max(likeness, soundLikeness(a, b))
      if (likeness < Math.max(given.least, own.least)) continue
      matches = matches?.slice() ?? new Float32Array(this.#words.length)
      matches[at] = Math.max(matches[at] as number, Math.min(1, likeness + SOUND_BONUS))
    }
    return matches
  }
}
