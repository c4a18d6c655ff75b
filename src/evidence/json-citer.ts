import type { Source } from '../core/source.ts'
import { type Citer, createCiter } from './citer.ts'
import type { CiterEvent } from './citing/claims.ts'
import { type JsonCharacter, JsonScanner } from './citing/json-scanner.ts'

/** A value of up to this length is held until it ends, to see whether it is a claim without its key. */
export const MAX_SHORT_VALUE = 40
const MIN_CLAIM_WORDS = 3
const SOURCE_KEY = /^(?:(?:source|citation|reference|ref)s?(?:[_ ]?(?:id|number|url)s?)?|urls?|links?|출처|참고)$/i
const NUMBERED_SOURCE_KEY = /^(?:source|citation|출처)/i
/** Text with no words before a marker makes it cite the claim before. */
const NO_CLAIM = ': '
const BLANK = /^[\s*-]*$/
const LIST_OF_NUMBERS = /^\[\d+(?:, ?\d+)+\]$/

/** Characters that only the citer reads. */
const hidden = (text: string): JsonCharacter[] => text.split('').map((value) => ({ value, raw: '' }))
const unescaped = (text: string): JsonCharacter[] => text.split('').map((value) => ({ value, raw: value }))
const textOf = (characters: readonly JsonCharacter[]) => characters.map(({ value }) => value).join('')

/** Gives each string value to a citer as a line of prose, and puts what comes out back into the JSON's own spelling. */
class JsonCiter implements Citer {
  readonly #emit: (event: CiterEvent) => void
  readonly #citer: Citer
  readonly #scanner: JsonScanner
  /** What the citer has been given and has not given back, from `#next` on. */
  #pending: JsonCharacter[] = []
  #next = 0
  #key = ''
  #held: JsonCharacter[] | undefined
  /** The value's text since its last citation, as the client sees it. */
  #claim = ''
  #startsLine = true
  /** What becomes of a number marker in a value that is not a string. */
  #outsideString: 'keep' | 'drop' | undefined

  constructor(sources: readonly Source[], emit: (event: CiterEvent) => void) {
    this.#emit = emit
    this.#citer = createCiter(
      sources,
      (event) => this.#take(event),
      (named, marker) => this.#take({ type: 'cite', citations: [], marker, markerKind: 'number' }, named),
    )
    this.#scanner = new JsonScanner({
      syntax: (text) => emit({ type: 'text', text }),
      startString: (key) => {
        this.#key = key
        this.#held = []
      },
      characters: (characters) => this.#add(characters),
      endString: () => this.#endString(),
      number: (text, key) => {
        if (SOURCE_KEY.test(key) && NUMBERED_SOURCE_KEY.test(key) && /^\d+$/.test(text))
          this.#citeOutsideString('keep', [...hidden('['), ...unescaped(text), ...hidden(']')])
        else emit({ type: 'text', text })
      },
      strayList: (text) => this.#citeOutsideString('drop', unescaped(text)),
    })
  }

  write(text: string): void {
    this.#scanner.write(text)
  }

  end(): void {
    this.#scanner.end()
  }

  #add(characters: JsonCharacter[]): void {
    if (!this.#held) {
      this.#feed(characters)
      return
    }
    this.#held = this.#held.concat(characters)
    if (this.#held.length > MAX_SHORT_VALUE) this.#release('')
  }

  #endString(): void {
    const held = this.#held
    if (held) {
      const value = textOf(held)
      if (LIST_OF_NUMBERS.test(value) && !SOURCE_KEY.test(this.#key)) {
        this.#held = undefined
        this.#emit({ type: 'text', text: held.map(({ raw }) => raw).join('') })
        return
      }
      // `"high_tide": "06:42 [1]"` makes its claim only together with its key.
      const isFragment = (value.match(/\p{L}+/gu) ?? []).length < MIN_CLAIM_WORDS
      const words = this.#key.replace(/(?<=\p{Ll})(?=\p{Lu})|[^\p{L}\p{N}]+/gu, ' ').trim()
      this.#release(isFragment ? `${words || 'value'}: ` : '')
    }
    this.#endValue()
  }

  #release(lead: string): void {
    const held = this.#held ?? []
    this.#held = undefined
    this.#feed([...hidden(SOURCE_KEY.test(this.#key) ? NO_CLAIM : lead), ...held])
  }

  #citeOutsideString(marker: 'keep' | 'drop', characters: JsonCharacter[]): void {
    this.#outsideString = marker
    this.#feed([...hidden(NO_CLAIM), ...characters])
    this.#endValue()
    this.#outsideString = undefined
  }

  #feed(characters: JsonCharacter[]): void {
    this.#pending = this.#pending.slice(this.#next).concat(characters)
    this.#next = 0
    this.#citer.write(textOf(characters))
  }

  #endValue(): void {
    this.#citer.end()
    this.#next = this.#pending.length
    this.#claim = ''
    this.#startsLine = true
  }

  /** How the JSON spelled the citer's next text. The citer leaves out markers with invented ids, so some is skipped. */
  #rawOf(text: string): string {
    let raw = ''
    for (let at = 0; at < text.length && this.#next < this.#pending.length; ) {
      const character = this.#pending[this.#next++]
      if (character?.value !== text.charAt(at)) continue
      raw += character.raw
      at++
    }
    return raw
  }

  #take(event: CiterEvent, named?: readonly Source[]): void {
    if (event.type === 'text') {
      const text = this.#rawOf(event.text)
      if (!text) return
      this.#claim += text
      const lineStart = event.text.lastIndexOf('\n') + 1
      this.#startsLine = lineStart > 0 ? BLANK.test(event.text.slice(lineStart)) : this.#startsLine && BLANK.test(text)
      this.#emit({ type: 'text', text })
      return
    }
    const marker = this.#rawOf(event.marker)
    const shown = event.markerKind === 'number' ? this.#inPlaceOf(marker, named ?? event.citations) : marker
    if (marker || event.citations.length > 0)
      this.#emit({ ...event, marker, json: { claim: this.#claim.trimStart(), shown } })
    this.#claim = ''
  }

  /** A marker that follows no text is itself what the value says, so it becomes the source's URL. */
  #inPlaceOf(marker: string, sources: readonly { url: string }[]): string {
    if (this.#outsideString) return this.#outsideString === 'keep' ? marker : ''
    if (!this.#startsLine) return ''
    this.#startsLine = false
    const space = /^ */.exec(marker)?.[0] ?? ''
    return space + JSON.stringify(sources.map(({ url }) => url).join(' ')).slice(1, -1)
  }
}

/** A citer for an answer in JSON. It adds no link and leaves no number marker in a string; see `CiteEvent.json`. */
export function createJsonCiter(sources: readonly Source[], emit: (event: CiterEvent) => void): Citer {
  return new JsonCiter(sources, emit)
}
