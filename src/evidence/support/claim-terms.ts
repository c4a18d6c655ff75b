import { queryTermsOf, termsOf } from '../terms.ts'
import { mainScriptOf } from '../translation/language.ts'
import { readValues } from '../values/read-values.ts'
import type { Value } from '../values/value.ts'
import { HANGUL, isDigit, scriptOf } from '../words.ts'
import { foldForMatch } from './support-index.ts'

export interface ClaimTerm {
  term: string
  /** The index of its word, or -1 for the extra terms of a Korean word. */
  word: number
  isName: boolean
  isNumber: boolean
}

export interface Claim {
  folded: string
  /** The script that it is written in. */
  script: number
  values: Value[]
  /** Each term once, in order. */
  terms: ClaimTerm[]
  words: number
  /** How many of the terms are one character, names and numbers. */
  initials: number
  names: number
  numbers: number
  clauses: number
  isNegated: boolean
  /** It starts with a back-reference or a summary word, so it is often the writer's own conclusion. */
  isFollowUp: boolean
  /** Words such as "only" and "always", which a source must have too. */
  absolutes: string[]
  /** Written in Korean, Chinese or Japanese, whose terms are pairs of characters. */
  isCjk: boolean
}

/** List numbers, citation markers and URLs are not part of a claim. */
const NO_CLAIM = /^[\s>#*-]{0,16}\d{1,3}[.)] |\[\^?\d{1,3}\]|https?:\/\/\S+/g
const NAME = /(?<=[^\s*_"“(-][ *_"“(-]{1,4})[A-Z][\p{sc=Latin}\d]*/gu
/** Verb endings are removed, because answers use the polite form and sources the plain one: 동결했습니다, 동결했다. */
const VERB_ENDING =
  /(?<=[가-힣\d%])(?:(?:하였|되었|이었|[했됐였었았겠])(?:습니다|어요|다)|[습합됩입]니다|[한된]다|[해돼예]요|이에요)(?![가-힣])/g
const CLAUSE_BREAK = /, | and /
const NEGATION = /\b(?:not|no|never|neither|nor|without|cannot)\b|n['’]t\b|않|없|못[하했한해]|아[니닌닙]|(?:^| )[안못] /
const ABSOLUTE = /\b(?:only|all|always|most|first)\b|[가-힣]만(?= )|뿐|모든|모두|유일|가장|최초|처음|오직|항상/g
/** Connecting words that an answer adds. A source need not contain them. */
const DISCOURSE_WORDS = `according additionally although because besides consequently conversely crucial essential example finally
  furthermore generally hence however important includes? including indeed instance instead lastly like likewise meanwhile
  might moreover nevertheless nonetheless notably often overall several similarly specifically summary conclusion
  therefore though thus typically ultimately usually various whereas`
const DISCOURSE = new RegExp(String.raw`\b(?:${DISCOURSE_WORDS.split(/\s+/).join('|')})\b`, 'g')
const FOLLOW_UP =
  /^\W{0,8}(?:This|These|That|It|They|Such|By|Through|Thus|Therefore|In (?:summary|conclusion)|Overall|Ultimately|Given|If)\b/
const CJK_SHARE = 0.3
/** Only this many of a claim's numbers are checked. */
const MAX_VALUES = 32

export const isNegated = (folded: string) => NEGATION.test(folded)

export function readClaim(sentence: string): Claim {
  const text = sentence.replace(NO_CLAIM, ' ')
  const names = termsOf(text.match(NAME)?.join(' ') ?? '')
  const folded = foldForMatch(text)
  const all = queryTermsOf(folded.replace(VERB_ENDING, '').replace(DISCOURSE, ''))
  const terms = new Map<string, ClaimTerm>()
  let words = 0
  let dense = 0
  let startsWord = true
  all.forEach((term, at) => {
    const first = term.charCodeAt(0)
    const isHangul = scriptOf(first) === HANGUL
    // A Korean word's terms are its first syllable and then its pairs. The first pair says most.
    const isLeadIn = isHangul && term.length === 1 && all[at + 1]?.length === 2 && all[at + 1]?.charAt(0) === term
    const standsForWord = !isLeadIn && (startsWord || !isHangul || term.length === 1)
    startsWord = isLeadIn
    if (first > 0x3040) dense++
    if (terms.has(term)) return
    const word = standsForWord ? words++ : -1
    terms.set(term, { term, word, isName: names.includes(term), isNumber: isDigit(first) })
  })
  const distinct = [...terms.values()]
  return {
    folded,
    script: mainScriptOf(folded),
    values: readValues(folded, text).slice(0, MAX_VALUES),
    terms: distinct,
    words,
    initials: distinct.filter(({ term }) => term.length === 1).length,
    names: distinct.filter(({ isName }) => isName).length,
    numbers: distinct.filter(({ isNumber }) => isNumber).length,
    clauses: text.split(CLAUSE_BREAK).length,
    isNegated: isNegated(folded),
    isFollowUp: FOLLOW_UP.test(text),
    absolutes: folded.match(ABSOLUTE) ?? [],
    isCjk: dense > all.length * CJK_SHARE,
  }
}
