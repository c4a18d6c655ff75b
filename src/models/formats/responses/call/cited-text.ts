import type { CiteEvent, EventSink } from '../../../../core/event.ts'
import { countIn, type JsonObject, stringIn } from '../../../../core/json.ts'

/** How much text may wait behind what looks like a link, for the annotation that would make it a citation. */
export const MAX_HELD_LENGTH = 2000
/** The same for a link that is not in brackets, which is seldom a citation. */
const MAX_TRAILING_LENGTH = 80

const WHOLE_LINK = /^\(?\[[^\]\n]*\]\((?:[^()\s]|\([^()\s]*\))*\)\)?/
const LINK_SO_FAR = /^\(?(?:\[[^\]\n]*(?:\](?:\(\S*)?)?)?$/

interface Span {
  start: number
  end: number
  url: string
  title: string
}

/**
 * One text part of an answer after a provider's search. The link that an annotation spans becomes the marker of a
 * `cite`; the annotation comes after its text, so a possible link is held back until it is known.
 */
export class CitedText {
  readonly #sink: EventSink
  readonly #spans: Span[] = []
  #held = ''
  /** The code points before `#held`. */
  #shown = 0

  constructor(sink: EventSink) {
    this.#sink = sink
  }

  write(text: string): void {
    this.#held += text
    this.#citeWhatIsHere(false)
    this.#show(this.#plainLength(text.length))
  }

  annotate({ type, url, title, start_index: start, end_index: end }: JsonObject): void {
    if (type !== 'url_citation' || typeof url !== 'string') return
    const span = { start: countIn(start), end: countIn(end), url, title: stringIn(title) ?? url }
    this.#spans.splice(this.#spans.findLastIndex((other) => other.end <= span.end) + 1, 0, span)
    this.#citeWhatIsHere(false)
  }

  end(): void {
    this.#citeWhatIsHere(true)
    this.#show(this.#held.length)
  }

  #citeWhatIsHere(atEnd: boolean) {
    for (let span = this.#spans[0]; span; span = this.#spans[0]) {
      const end = this.#indexOf(span.end)
      if (end > this.#held.length && !atEnd) return
      this.#spans.shift()
      const start = this.#indexOf(span.start)
      const spanned = this.#held.slice(start, end)
      const isLink = WHOLE_LINK.exec(spanned)?.[0] === spanned
      const before = this.#held.slice(0, isLink ? start : end)
      this.#show(isLink ? before.replace(/ $/, '').length : before.length)
      const marker = isLink ? this.#take(this.#held.indexOf(spanned) + spanned.length) : ''
      // In brackets, a link only marks the claim. Without them, its words are part of the sentence.
      const markerKind: CiteEvent['markerKind'] = isLink ? (spanned.startsWith('(') ? 'url' : 'link') : 'none'
      const { url, title } = span
      this.#sink.emit({ type: 'cite', citations: [{ url, title, quote: title }], marker, markerKind })
    }
  }

  /** Where a code point stands in `#held`, or past its end where it has not come whole. */
  #indexOf(codePoint: number): number {
    let index = 0
    for (let at = this.#shown; at < codePoint && index <= this.#held.length; at++) {
      index += (this.#held.charCodeAt(index) & 0xfc00) === 0xd800 ? 2 : 1
    }
    return index
  }

  /** How much of `#held` cannot be a link, or the space before one. The annotations of what has just come may follow. */
  #plainLength(justCome: number): number {
    const held = this.#held
    for (const { index } of held.matchAll(/[([]/g)) {
      const rest = held.slice(index, index + MAX_HELD_LENGTH)
      const link = WHOLE_LINK.exec(rest)?.[0]
      const trailing = held.length - justCome - index - (link?.length ?? 0)
      const waits = link
        ? trailing < (link.startsWith('(') ? MAX_HELD_LENGTH : MAX_TRAILING_LENGTH)
        : rest.length < MAX_HELD_LENGTH && LINK_SO_FAR.test(rest)
      if (waits) return held[index - 1] === ' ' ? index - 1 : index
    }
    return /[ \ud800-\udbff]/.test(held.slice(-1)) ? held.length - 1 : held.length
  }

  #take(length: number): string {
    const text = this.#held.slice(0, length)
    this.#held = this.#held.slice(length)
    this.#shown += [...text].length
    return text
  }

  #show(length: number) {
    if (length > 0) this.#sink.emit({ type: 'text', text: this.#take(length) })
  }
}
