import { DoornoteError } from '../../core/error.ts'
import { centitokensOf } from '../estimate-tokens.ts'

export const DEFAULT_MAX_TOKENS = 1500
/** The minimum charge for a passage, because even a short one needs a number and a line in the prompt. */
export const MIN_PASSAGE_TOKENS = 15
const MIN_PASSAGE_CHARACTERS = { narrow: 66, wide: 25 }

export interface Limits {
  /** The most characters, and the most estimated tokens, of all passages and contexts. With neither, 1,500 tokens. */
  maxCharacters?: number
  maxTokens?: number
}

/** An amount of text, in characters and in hundredths of a token. */
export interface Size {
  characters: number
  centitokens: number
}

export const ZERO_SIZE: Size = { characters: 0, centitokens: 0 }
export const plus = (a: Size, b: Size): Size => ({
  characters: a.characters + b.characters,
  centitokens: a.centitokens + b.centitokens,
})

const whole = (size: Size) => 100 * Math.ceil(size.centitokens / 100)

function checked(name: string, value: number | undefined): number | undefined {
  if (value === undefined) return undefined
  if (typeof value === 'number' && !Number.isNaN(value)) return Math.max(0, Math.floor(value))
  throw new DoornoteError('invalid_request', `${name} must be a number, but it is ${String(value)}.`, { param: name })
}

/** What is left to spend, in characters and in tokens. */
export class Budget {
  private characters: number
  private centitokens: number
  private readonly least: Size

  /** The minimum charge in characters is lower where all sources are in Korean, Chinese or Japanese. */
  constructor(limits: Limits, isWide: boolean) {
    const maxCharacters = checked('maxCharacters', limits.maxCharacters)
    const maxTokens = checked('maxTokens', limits.maxTokens)
    this.characters = maxCharacters ?? Number.POSITIVE_INFINITY
    this.centitokens =
      100 * (maxTokens ?? (maxCharacters === undefined ? DEFAULT_MAX_TOKENS : Number.POSITIVE_INFINITY))

    this.least = {
      characters: Math.min(this.characters, MIN_PASSAGE_CHARACTERS[isWide ? 'wide' : 'narrow']),
      centitokens: Math.min(this.centitokens, 100 * MIN_PASSAGE_TOKENS),
    }
  }

  sizeOf(text: string, start = 0, end = text.length): Size {
    const counted = this.centitokens !== Number.POSITIVE_INFINITY
    return { characters: end - start, centitokens: counted ? centitokensOf(text, start, end) : 0 }
  }

  /** What a passage of this size is charged, with its context on a line of its own. */
  chargeFor(text: Size, context: Size | undefined): Size {
    return {
      characters: Math.max(this.least.characters, text.characters + (context ? context.characters + 1 : 0)),
      centitokens: Math.max(this.least.centitokens, whole(text) + (context ? whole(context) + 100 : 0)),
    }
  }

  affords(charge: Size, refund = ZERO_SIZE): boolean {
    return (
      charge.characters - refund.characters <= this.characters &&
      charge.centitokens - refund.centitokens <= this.centitokens
    )
  }

  /** Whether there is room for all of these texts, whole. */
  holds(sources: readonly { text: string }[]): boolean {
    let size = ZERO_SIZE
    for (const { text } of sources) {
      // No real text has ten characters to the token, so a long page need not be counted.
      if (!this.affords({ characters: text.length, centitokens: 10 * text.length })) return false
      size = plus(size, this.sizeOf(text))
    }
    return this.affords(size)
  }

  spend(charge: Size, refund: Size): void {
    this.characters -= charge.characters - refund.characters
    this.centitokens -= charge.centitokens - refund.centitokens
  }
}
