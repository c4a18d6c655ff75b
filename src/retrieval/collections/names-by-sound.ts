import { withoutEnding } from '../../evidence/stop-words.ts'
import type { QueryWord } from '../../evidence/terms.ts'
import { soundLikeness, soundOf } from '../../evidence/translation/sounds.ts'
import { type Translation, termsOfSpelling } from '../../evidence/translation/translate-query.ts'
import { type UnknownName, unknownNameOf } from '../../evidence/translation/unknown-name.ts'
import { foldText, forEachWord, LETTER } from '../../evidence/words.ts'
import type { Database } from '../../runtime/store/open-database.ts'
import { preparePassages } from './schema.ts'
import { untilChanged } from './until-changed.ts'

/** Listing a part of the vocabulary reads its passages' entries, so a larger collection is not searched by sound. */
const MAX_PASSAGES_BY_SOUND = 50_000
const MAX_NAMES = 3
const MAX_SPELLINGS = 3
const SHORTLIST = 12
const MAX_LENGTH_GAP = 2
const PASSAGES_PER_START = 10
/** A whole vocabulary holds something a little like any name, so a match must be closer than within one page. */
const MIN_LIKENESS = 0.8

interface Term {
  term: string
  sound: string
}

/** `scoreOf` is told the score to beat. */
function bestOf<Item>(lists: readonly Item[][], scoreOf: (item: Item, least: number) => number, most: number) {
  const best: { item: Item; score: number }[] = []
  for (const items of lists) {
    for (const item of items) {
      const least = best[most - 1]?.score ?? 0
      const score = scoreOf(item, least)
      if (score <= least) continue
      best.push({ item, score })
      best.sort((a, b) => b.score - a.score).splice(most)
    }
  }
  return best
}

/** Prepares a read of the terms in a range, with their sounds. They are kept until the collection changes. */
function prepareTermsIn(db: Database) {
  const inRange = db.prepare('SELECT json_group_array(term) AS terms FROM vocabulary WHERE term >= ? AND term < ?')
  const currentRanges = untilChanged(db, () => new Map<string, Term[]>())
  return ([first, end]: [string, string]): Term[] => {
    const ranges = currentRanges()
    let terms = ranges.get(first)
    if (!terms) {
      const all: string[] = JSON.parse((inRange.get(first, end) as { terms: string }).terms)
      terms = all.filter((term) => term.length > 1).map((term) => ({ term, sound: soundOf(term) }))
      ranges.set(first, terms)
    }
    return terms
  }
}

/** Prepares a search for how a collection spells a query's names in another script: 할보르센 as Halvorsen. */
export function prepareNamesBySound(db: Database) {
  const termsIn = prepareTermsIn(db)
  const holding = preparePassages(db, `SELECT rowid AS id FROM terms WHERE terms MATCH ? LIMIT ${PASSAGES_PER_START}`)

  /** The index holds Korean as pairs of syllables, so whole words are read from the passages of a pair. */
  function wordsStartingWith(pair: string): string[] {
    const words: string[] = []
    for (const { text } of holding(`"${pair}"`))
      forEachWord(foldText(text), (word) => word.startsWith(pair) && words.push(withoutEnding(word)))
    return words
  }

  function spellingsOf(name: UnknownName, into: number): Translation[] {
    const likenessOf = ({ sound }: Term, least: number) => {
      if (into !== LETTER) return soundLikeness(name.sound.slice(0, sound.length), sound, least)
      return Math.abs(sound.length - name.sound.length) > MAX_LENGTH_GAP ? 0 : soundLikeness(name.sound, sound, least)
    }
    const terms = bestOf(name.ranges.map(termsIn), likenessOf, SHORTLIST).map(({ item }) => item.term)
    const words = into === LETTER ? terms : [...new Set(terms.flatMap(wordsStartingWith))]
    return bestOf([words], name.likeness, MAX_SPELLINGS)
      .filter(({ score }) => score >= MIN_LIKENESS)
      .map(({ item, score }) => ({ terms: termsOfSpelling(item, into), strength: score }))
  }

  return (words: readonly QueryWord[], into: number, allPassages: number): Map<QueryWord, Translation[]> => {
    if (allPassages > MAX_PASSAGES_BY_SOUND) return new Map()
    const names = words.flatMap((word) => {
      const name = unknownNameOf(word, into)
      return name ? [{ word, name }] : []
    })
    const found = names.slice(0, MAX_NAMES).map(({ word, name }) => [word, spellingsOf(name, into)] as const)
    return new Map(found.filter(([, spellings]) => spellings.length > 0))
  }
}
