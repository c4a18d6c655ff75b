import { append } from '../../core/append.ts'
import type { CiteEvent } from '../../core/event.ts'
import type { Citation, Source } from '../../core/source.ts'
import { Attribution } from './attribution.ts'
import type { Marker } from './markers.ts'

export type CiterEvent = { type: 'text'; text: string } | CiteEvent

/** Takes the number markers that would stay in the text: one that starts a line, and one that is repeated. */
export type KeptMarkerListener = (sources: readonly Source[], text: string) => void

/** Only the end of a longer claim is matched. */
export const MAX_CLAIM_LENGTH = 2000
/** How many characters are kept from the start of the line, and from its end, to classify what follows. */
const CONTEXT = 48

const LINE_PREFIX = /^[\s>]*(?:(?:[-*+•]|\d{1,3}[.)])\s*)?[*_]{0,2}$/
/** A heading, a table row, HTML or a link definition: a link put at its end would damage it. */
const TAKES_NO_LINK = /^[\s>]*(?:#{1,6}\s|\||<[a-z/!]|\[[^\]]+\]: ?<?http)/
/** A question, a lead-in, the end of a table row, a hard line break, or the inside of a link's label. */
const IS_NO_STATEMENT = /[?？:|\\][*_"”)]*$|\[[^\]]*$/
const LEAD_IN = /^[\s(*_-]{0,8}(?:sources?|references?|출처|참고)[*_:\s]{0,8}$/i
const LETTER = /\p{L}/u

/** Appends to a text and keeps at least its last `keep` characters. Trimming rarely keeps this cheap. */
const appendKeepingTail = (text: string, more: string, keep: number) =>
  text.length > 2 * keep ? text.slice(-keep) + more : append(text, more)

/** Takes an answer's text, markers and ends of sentences and lines in order, and emits its events. */
export class Claims {
  readonly #attribution: Attribution
  readonly #emit: (event: CiterEvent) => void
  readonly #onKeptMarker: KeptMarkerListener | undefined
  #unsent = ''
  #recent = ''
  #lineHead = ''
  #claim = ''
  /** The claim that a marker cites when there are no words between it and the previous citation. */
  #lastClaim = ''
  #hasProse = false
  /** Whether a block of code or maths came after the last citation. */
  #followsBlock = false
  #sentenceIsMarked = false
  #citedOnLine = new Set<Source>()
  /** Sources named at the start of the line. The number stays as text, and the citation follows the sentence. */
  #announced: Source[] = []
  #isReference = false

  constructor(sources: readonly Source[], emit: (event: CiterEvent) => void, onKeptMarker?: KeptMarkerListener) {
    this.#attribution = new Attribution(sources)
    this.#emit = emit
    this.#onKeptMarker = onKeptMarker
  }

  /** The last characters of the line so far. */
  get recent(): string {
    return this.#recent.slice(-CONTEXT)
  }

  /** Whether the line so far has only a bullet or a quote mark. */
  get startsLine(): boolean {
    return this.#lineHead.length < CONTEXT && LINE_PREFIX.test(this.#lineHead)
  }

  get hasWords(): boolean {
    return LETTER.test(this.#words)
  }

  get hasEarlierClaim(): boolean {
    return this.#lastClaim !== ''
  }

  get #words(): string {
    return this.#claim.slice(-MAX_CLAIM_LENGTH)
  }

  /** White space, code or maths. */
  pass(text: string): void {
    this.#unsent += text
    this.#claim = appendKeepingTail(this.#claim, text, MAX_CLAIM_LENGTH)
    this.#trackLine(text)
  }

  prose(text: string): void {
    if (this.#followsBlock) this.#cite([], '', 'none')
    this.#hasProse = true
    this.pass(text)
  }

  /** Whether a source of the marker holds words of the claim so far. */
  isBackedBy({ sources }: Marker): boolean {
    return this.#attribution.hasQuote(this.#words, sources)
  }

  /** A number at the start of a line: of a reference (`[1] Title`), or as the subject (`[1]에 따르면`). */
  announce(marker: Marker, text: string, isReference: boolean): void {
    this.#keep(marker, text)
    this.#claim = ''
    this.#announced = marker.sources
    this.#isReference = isReference
  }

  marker({ kind, sources }: Marker, text: string): void {
    const { hasWords } = this
    const isRepeat = sources.every((source) => this.#citedOnLine.has(source))
    if (isRepeat && (!hasWords || this.#isReference)) {
      this.#keep({ kind, sources }, text)
      return
    }
    const isBare = hasWords ? LEAD_IN.test(this.#words) : kind === 'number' || !this.startsLine
    const standsAlone = isBare && !this.#isReference
    const claim = standsAlone ? this.#lastClaim : this.#words
    const canMove = kind === 'number' && !isBare && !this.#isReference
    this.#cite(this.#attribution.named(claim, sources, canMove), text, kind)
    this.#trackLine(text)
    for (const source of sources) this.#citedOnLine.add(source)
    this.#announced = []
    this.#sentenceIsMarked = true
  }

  endSentence(isEndOfLine = false): void {
    if (this.#hasProse) this.#cite(this.#isReference && !isEndOfLine ? [] : this.#unmarkedCitations(), '', 'none')
    this.#sentenceIsMarked = false
  }

  endLine(): void {
    this.endSentence(true)
    this.#attribution.endLine()
    this.#followsBlock ||= this.#claim.trim() !== ''
    this.#claim = ''
    this.#citedOnLine.clear()
    this.#announced = []
    this.#isReference = false
  }

  endText(): void {
    this.endLine()
    this.#recent = this.#lineHead = ''
  }

  flush(): void {
    const text = this.#unsent
    this.#unsent = ''
    if (text) this.#emit({ type: 'text', text })
  }

  #keep({ kind, sources }: Pick<Marker, 'kind' | 'sources'>, text: string): void {
    this.prose(text)
    if (kind !== 'number' || !this.#onKeptMarker) return
    this.#unsent = this.#unsent.slice(0, -text.length)
    this.flush()
    this.#onKeptMarker(sources, text)
  }

  #unmarkedCitations(): Citation[] {
    const claim = this.#words
    if (this.#sentenceIsMarked || !this.hasWords) return []
    if (TAKES_NO_LINK.test(this.#lineHead) || IS_NO_STATEMENT.test(this.recent)) return []
    const announced = this.#announced.splice(0)
    if (announced.length > 0) return this.#attribution.named(claim, announced, false)
    return this.#isReference ? [] : this.#attribution.unnamed(claim)
  }

  #cite(citations: Citation[], marker: string, markerKind: CiteEvent['markerKind']): void {
    this.flush()
    this.#emit({ type: 'cite', citations, marker, markerKind })
    if (this.hasWords) this.#lastClaim = this.#words
    this.#claim = ''
    this.#hasProse = false
    this.#followsBlock = false
  }

  #trackLine(text: string): void {
    const lineStart = text.lastIndexOf('\n') + 1
    if (lineStart > 0) this.#recent = this.#lineHead = ''
    this.#recent = appendKeepingTail(this.#recent, text.slice(lineStart), CONTEXT)
    this.#lineHead += text.slice(lineStart, lineStart + CONTEXT - this.#lineHead.length)
  }
}
