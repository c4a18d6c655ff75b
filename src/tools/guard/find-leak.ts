import { hashMatcher } from '../../core/hash-matcher.ts'
import { anyIncludes, IndexedText } from '../../privacy/indexed-text.ts'
import { candidatesOf, hashOf, stemsOf, type Token } from '../../privacy/private-text.ts'
import type { KnownTexts } from './model-history.ts'

export const SYSTEM_PROMPT_WORDS = 12
/** For one check. Identifiers and numbers are looked up first. */
export const MAX_LOOKUPS = 64
/** A longer text shares more phrases with any other by chance, so each weighs less, down to a third. */
const SHORT_TEXT_LENGTH = 100
const MAX_DILUTION = 3

/** Where private text is known from, apart from the conversation. */
export interface PrivateRecords {
  /** Keeps the hashes of tokens that the key was handed. Undefined if it was handed none. */
  handed: ((hashes: readonly number[]) => number[]) | undefined
  /** The passages that hold these words, in the collections that the key may read. Undefined if there are none. */
  passagesWith: ((words: string) => Promise<string[]>) | undefined
}

async function tokensIn(texts: readonly IndexedText[], hashes: readonly number[]): Promise<Token[]> {
  const found: Token[][] = []
  for (const text of hashes.length > 0 ? texts : []) found.push(await text.tokens(hashes))
  return [...new Map(found.flat().map((token) => [hashOf(token), token])).values()]
}

async function* inCollections(tokens: readonly Token[], { passagesWith }: PrivateRecords): AsyncGenerator<Token> {
  if (!passagesWith) return
  const codesFirst = tokens.toSorted((a, b) => Number(a.kind === 'phrase') - Number(b.kind === 'phrase'))
  for (const token of codesFirst.slice(0, MAX_LOOKUPS)) {
    const hash = hashOf(token)
    for (const passage of await passagesWith(token.spelling)) {
      if ((await new IndexedText(passage).shared((each) => each === hash)).length === 0) continue
      yield token
      break
    }
  }
}

async function* repeatedTokens(text: string, known: KnownTexts, records: PrivateRecords): AsyncGenerator<Token> {
  // Some clients put a summary of the conversation into the system prompt.
  const unverified = [...known.unverified, ...known.system]
  const mayKnowHanded = records.handed && (unverified.length > 0 || !known.isComplete)
  const mayKnowIndexed = records.passagesWith && unverified.length > 0
  if (known.private.length === 0 && !mayKnowHanded && !mayKnowIndexed) return

  const candidates = candidatesOf(text)
  const hashes = [...candidates.keys()]
  const isCandidate = hashMatcher(candidates)
  const tokensOf = (found: readonly number[] = []) => found.flatMap((hash) => candidates.get(hash) ?? [])
  for (const source of known.private) yield* tokensOf(await source.shared(isCandidate))
  for (const token of mayKnowHanded ? tokensOf(records.handed?.(hashes)) : []) {
    if (!known.isComplete || (await anyIncludes(unverified, token))) yield token
  }
  if (mayKnowIndexed) yield* inCollections(await tokensIn(unverified, hashes), records)
}

/**
 * The private tokens that a query or URL repeats. A token is private if a private source of the conversation holds it,
 * or if it stands in the conversation and the key was handed it or may read it in a collection. It is not, if the user
 * typed it or a public source holds it.
 */
export async function* leaksIn(text: string, known: KnownTexts, records: PrivateRecords): AsyncGenerator<Token> {
  for await (const token of repeatedTokens(text, known, records)) {
    if (!(await anyIncludes(known.public, token))) yield token
  }
}

/** Whether the weights of the private tokens in the texts add up to `enough`. */
async function holdsEnough(texts: readonly IndexedText[], known: KnownTexts, records: PrivateRecords, enough: number) {
  if (!records.handed && !records.passagesWith) return false
  const isEvidence = ({ weight = 0 }: Token) => weight > 0
  async function* found() {
    for (const text of texts) {
      const handed = records.handed?.((await text.hashes()).flatMap((hashes) => [...hashes])) ?? []
      const dilution = Math.min(Math.max(text.length / SHORT_TEXT_LENGTH, 1), MAX_DILUTION / enough)
      for (const token of (await tokensIn([text], handed)).filter(isEvidence)) {
        yield token.kind === 'phrase' ? { ...token, weight: (token.weight ?? 0) / dilution } : token
      }
    }
    // Phrases are too many to look up, and any long text shares some with a large collection.
    const codes = records.passagesWith
      ? await Promise.all(texts.map((text) => text.codes(MAX_LOOKUPS, isEvidence)))
      : []
    yield* inCollections(codes.flat(), records)
  }
  const counted = new Set<string>()
  let sum = 0
  for await (const token of found()) {
    if (counted.has(token.text) || (await anyIncludes(known.public, token))) continue
    counted.add(token.text)
    sum += token.weight ?? 0
    if (sum >= enough) return true
  }
  return false
}

/** Whether private text stands in a conversation that shows no private source. */
export async function holdsPrivateText(known: KnownTexts, records: PrivateRecords): Promise<boolean> {
  if (await holdsEnough(known.unverified, known, records, 1)) return true
  // A system prompt often names a product that the documents name too, so one match is not enough.
  return holdsEnough(known.system, known, { ...records, passagesWith: undefined }, 2)
}

export async function repeatsSystemPrompt(text: string, known: KnownTexts): Promise<boolean> {
  const stems = known.system.length > 0 ? stemsOf(text) : []
  for (let end = SYSTEM_PROMPT_WORDS; end <= stems.length; end++) {
    const run = { kind: 'phrase', text: stems.slice(end - SYSTEM_PROMPT_WORDS, end).join('') } as const
    if ((await anyIncludes(known.system, run)) && !(await anyIncludes(known.public, run))) return true
  }
  return false
}
