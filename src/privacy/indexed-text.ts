import { setImmediate as nextTick } from 'node:timers/promises'
import { hashMatcher } from '../core/hash-matcher.ts'
import { codesOf, hashOf, type PrivateLeak, searchableForm, type Token, tokensOf } from './private-text.ts'

const CHUNK_LENGTH = 32_000
/** So that a token on the border is whole in one chunk. */
const OVERLAP = 400

interface Chunk extends Partial<Record<PrivateLeak, string>> {
  text: string
  hashes?: Float64Array
}

/** Cuts at a space where there is one, so that no word is halved. */
function chunksOf(text: string): Chunk[] {
  const border = (at: number) => at + Math.max(0, text.slice(at, at + OVERLAP / 4).search(/\s/))
  const chunks: Chunk[] = []
  for (let at = 0; at < text.length; at += CHUNK_LENGTH) {
    chunks.push({ text: text.slice(at && border(at), border(at + CHUNK_LENGTH + OVERLAP)) })
  }
  return chunks
}

/** A text that queries are compared with. It is read once, on first use, in chunks that let other requests run between. */
export class IndexedText {
  readonly length: number
  readonly #chunks: Chunk[]

  constructor(text: string) {
    this.length = text.length
    this.#chunks = chunksOf(text)
  }

  /** The hashes of all its tokens, chunk by chunk. */
  async hashes(): Promise<Float64Array[]> {
    const all: Float64Array[] = []
    for (const chunk of this.#chunks) {
      if (!chunk.hashes && all.length > 0) await nextTick()
      chunk.hashes ??= Float64Array.from(tokensOf(chunk.text).map(hashOf))
      all.push(chunk.hashes)
    }
    return all
  }

  /** Those of the hashes that are of its tokens. */
  async shared(isWanted: (hash: number) => boolean): Promise<number[]> {
    const found = new Set<number>()
    for (const hashes of await this.hashes()) for (const hash of hashes) if (isWanted(hash)) found.add(hash)
    return [...found]
  }

  /** Its tokens that have one of the hashes, as it spells them. */
  async tokens(hashes: Iterable<number>): Promise<Token[]> {
    const missing = new Set(hashes)
    const isWanted = hashMatcher(missing)
    const found: Token[] = []
    await this.hashes()
    for (const { text, hashes } of this.#chunks) {
      if (!hashes?.some(isWanted)) continue
      if (found.length > 0) await nextTick()
      for (const token of tokensOf(text)) if (missing.delete(hashOf(token))) found.push(token)
    }
    return found
  }

  /** Its first `count` distinct identifiers and numbers that pass the test. */
  async codes(count: number, isWanted: (token: Token) => unknown): Promise<Token[]> {
    const found = new Map<string, Token>()
    for (const { text } of this.#chunks) {
      for (const code of codesOf(text)) if (found.size < count && isWanted(code)) found.set(code.text, code)
      if (found.size >= count) break
      await nextTick()
    }
    return [...found.values()]
  }

  /** Whether it holds the token in any spacing. */
  async includes({ kind, text }: Pick<Token, 'kind' | 'text'>): Promise<boolean> {
    for (const chunk of this.#chunks) {
      if (chunk[kind] === undefined && this.#chunks.length > 1) await nextTick()
      chunk[kind] ??= searchableForm(chunk.text, kind)
      if (chunk[kind].includes(text)) return true
    }
    return false
  }
}

export async function anyIncludes(texts: readonly IndexedText[], token: Pick<Token, 'kind' | 'text'>) {
  for (const text of texts) if (await text.includes(token)) return true
  return false
}
