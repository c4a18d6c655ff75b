import { LRUCache } from 'lru-cache'
import { queryWordsOf, termsOf } from '../../evidence/terms.ts'
import { mainScriptOf } from '../../evidence/translation/language.ts'
import { foreignWords, type Translation, translateQuery } from '../../evidence/translation/translate-query.ts'
import { CJK, HANGUL, LETTER } from '../../evidence/words.ts'
import type { Database } from '../../runtime/store/open-database.ts'
import { prepareHasScript } from './collection-scripts.ts'
import { locationTermsOf } from './index-terms.ts'
import { prepareNamesBySound } from './names-by-sound.ts'
import { preparePassages } from './schema.ts'
import type { StoredPassage } from './stored-passage.ts'
import { untilChanged } from './until-changed.ts'

export interface ScoredPassage extends StoredPassage {
  /** Scaled by the query's own weight, so that the scores of two collections can be compared. */
  score: number
}

interface QueryTerm {
  term: string
  passages: number
}

/** A word of the query. In the query's own language, each term is a word and its own only translation. */
interface WeighedWord {
  translations: Translation[]
  rarest: QueryTerm[]
  weight: number
}

/** FTS5 scores every passage that matches, so a search's time is bounded by letting only the rarest terms match. */
export const MATCHED_PASSAGES = 3000
/** A term that only adds to the score of those costs about a twentieth as much for each passage that holds it. */
const WEIGHED_PASSAGES = 30_000
const MAX_COMMON_TERMS = 3
/** FTS5's best matches are scored again here, with every term. */
const CANDIDATES = 40
/** In a longer query, only the rarest terms are used. */
export const MAX_QUERY_TERMS = 64
const KEPT_TRANSLATIONS = 6
/** Some translation of some word is in nearly every passage, so a lower score is no match. */
const MIN_TRANSLATED_SCORE = 0.05
/** A Korean word has terms that its answer lacks, and its translation has none, so English passages would score too high. */
const INTO_ENGLISH = 0.9
/** A query's translations have over a hundred terms, and many come again in the next. */
const KEPT_FREQUENCIES = 20_000
const LOCATION_WEIGHT = 2
const K1 = 1.2
const B = 0.35

const byRarity = (a: QueryTerm, b: QueryTerm) => a.passages - b.passages

const joined = (terms: readonly QueryTerm[], operator: 'OR' | 'AND') =>
  terms.map(({ term }) => `"${term.replaceAll('"', '""')}"`).join(` ${operator} `)

const anyOf = (terms: readonly QueryTerm[]) => joined(terms, 'OR')

/** The first terms that together occur in at most `most` passages. */
function within(terms: readonly QueryTerm[], most: number): QueryTerm[] {
  let sum = 0
  return terms.filter(({ passages }) => {
    sum += passages
    return sum <= most
  })
}

/**
 * The terms that may find a passage in `script`, once each and the rarest first. A term of another script mostly finds
 * passages of that script, which would take the candidates' places. A number, or a rare name or code, stays.
 */
function termsToMatch(words: readonly WeighedWord[], script: number | undefined): QueryTerm[] {
  const terms = new Map(words.flatMap(({ rarest }) => rarest).map((each) => [each.term, each]))
  const mayMatch = ({ term, passages }: QueryTerm) =>
    script === undefined || passages <= CANDIDATES || /^\d/.test(term) || mainScriptOf(term) === script
  return [...terms.values()].filter(mayMatch).sort(byRarity)
}

/** FTS5 expressions for the likely passages, to be tried in turn until there are enough. `terms` has the rarest first. */
function* expressionsFor(terms: readonly QueryTerm[]): Generator<string> {
  if (terms.length === 0) return
  const rare = within(terms, MATCHED_PASSAGES)
  const common = terms.slice(rare.length)
  if (common.length === 0) return yield anyOf(rare)
  // The second half matches whatever the first does, and is there to let the common terms count in the score.
  if (rare.length > 0) yield `(${anyOf(rare)}) AND (${anyOf([...rare, ...within(common, WEIGHED_PASSAGES)])})`
  for (let count = Math.min(common.length, MAX_COMMON_TERMS); count > 1; count--) {
    yield joined(common.slice(0, count), 'AND')
  }
  yield `place: ${anyOf(common.slice(0, 1))}`
  yield anyOf(common.slice(0, 1))
}

/** BM25, with the terms of a passage's location counted extra. A word counts by its best translation. */
function rank(
  candidates: readonly StoredPassage[],
  words: readonly WeighedWord[],
  queryWeight: number,
): ScoredPassage[] {
  const asked = new Set(words.flatMap(({ translations }) => translations.flatMap(({ terms }) => terms)))
  const bodies = candidates.map(({ text }) => termsOf(text))
  const averageLength = bodies.reduce((sum, body) => sum + body.length, 1) / bodies.length
  const hits = candidates.map((candidate, at) => {
    const body = bodies[at] ?? []
    const counts = new Map<string, number>()
    const add = (found: readonly string[], by: number) => {
      for (const term of found) if (asked.has(term)) counts.set(term, (counts.get(term) ?? 0) + by)
    }
    add(body, 1 / (1 - B + (B * body.length) / averageLength))
    add(locationTermsOf(candidate), LOCATION_WEIGHT)
    const worthOf = ({ terms, strength }: Translation) =>
      strength * (1 - K1 / (Math.min(...terms.map((term) => counts.get(term) ?? 0)) + K1))
    const score = words.reduce(
      (sum, { weight, translations }) => sum + weight * Math.max(0, ...translations.map(worthOf)),
      0,
    )
    return { ...candidate, score: score / queryWeight }
  })
  return hits.sort((a, b) => b.score - a.score)
}

/** Searches one collection's file, in the query's own words and in each other language that the collection holds. */
export function createIndexSearch(db: Database) {
  const frequency = db.prepare(
    `SELECT coalesce((SELECT passages FROM common_terms WHERE term = :term),
      (SELECT doc FROM vocabulary WHERE term = :term), 0) AS passages`,
  )
  const matches = `SELECT rowid AS id, bm25(terms, ${LOCATION_WEIGHT}, 1) AS score FROM terms WHERE terms MATCH ?`
  const matching = preparePassages(db, `SELECT id FROM (${matches} LIMIT ${MATCHED_PASSAGES}) ORDER BY score LIMIT ?`)
  const memoMethod = (term: string) => (frequency.get({ term }) as { passages: number }).passages
  const frequencies = new LRUCache<string, number>({ max: KEPT_FREQUENCIES, memoMethod })
  const forgetIfChanged = untilChanged(db, () => frequencies.clear())
  const passagesWith = (term: string) => frequencies.memo(term)
  const hasScript = prepareHasScript(db, passagesWith)
  const namesBySound = prepareNamesBySound(db)

  /** Keeps a word's best translations that the collection holds, each with its rarest term. */
  function weigh(all: readonly Translation[], allPassages: number): WeighedWord {
    const translations: Translation[] = []
    const rarest: QueryTerm[] = []
    let passages = 0
    for (const translation of all) {
      if (!translation.terms.every(passagesWith)) continue
      const counted = translation.terms.map((term) => ({ term, passages: passagesWith(term) }))
      const [least] = counted.sort(byRarity)
      if (!least) continue
      translations.push(translation)
      rarest.push(least)
      passages = Math.max(passages, least.passages * translation.strength)
      if (translations.length === KEPT_TRANSLATIONS) break
    }
    return {
      translations,
      rarest,
      weight: Math.log(1 + (Math.max(0, allPassages - passages) + 0.5) / (passages + 0.5)),
    }
  }

  /** With `script`, it gives only passages that are written in it. */
  function searchWords(words: readonly Translation[][], count: number, allPassages: number, script?: number) {
    const weighed = words.map((translations) => weigh(translations, allPassages))
    const used = weighed
      .filter(({ rarest }) => rarest.length > 0)
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_QUERY_TERMS)
    if (used.length === 0) return []

    const candidates = new Map<number, StoredPassage>()
    const wanted = Math.max(CANDIDATES, count)
    for (const expression of expressionsFor(termsToMatch(used, script))) {
      if (candidates.size >= wanted) break
      for (const passage of matching(expression, wanted)) candidates.set(passage.id, passage)
    }
    const queryWeight = weighed.reduce((sum, { weight }) => sum + weight, 0)
    const inScript = [...candidates.values()].filter(
      ({ text }) => script === undefined || mainScriptOf(text) === script,
    )
    return rank(inScript, used, queryWeight).slice(0, count)
  }

  return (query: string, count: number, allPassages: number): ScoredPassage[] => {
    forgetIfChanged()
    const words = queryWordsOf(query)
    const own = [...new Set(words.flatMap(({ terms }) => terms))].map((term) => [{ terms: [term], strength: 1 }])
    const hits = searchWords(own, count, allPassages)
    for (const script of [LETTER, HANGUL, CJK]) {
      const foreign = foreignWords(words, script)
      if (foreign.length === 0 || !hasScript(script)) continue
      const names = namesBySound(foreign, script, allPassages)
      const translated = searchWords(translateQuery(words, script, names), count, allPassages, script)
      const share = script === LETTER ? INTO_ENGLISH : 1
      for (const hit of translated)
        if (hit.score >= MIN_TRANSLATED_SCORE) hits.push({ ...hit, score: share * hit.score })
    }
    hits.sort((a, b) => b.score - a.score)
    return hits.filter(({ id }, at) => hits.findIndex((other) => other.id === id) === at).slice(0, count)
  }
}
