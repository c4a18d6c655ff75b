import type { CiteEvent, EventSink } from '../../../../core/event.ts'
import { countIn, type JsonObject, stringIn } from '../../../../core/json.ts'

/** The most text that is buffered after a possible link, while waiting for its annotation. */
export const MAX_HELD_LENGTH = 2000
/** The same for a link that is not in brackets, which is seldom a citation. */
const MAX_TRAILING_LENGTH = 80

const WHOLE_LINK = /^\(?\[[^\]\n]*\]\((?:[^()\s]|\([^()\s]*\))*\)\)?/
const LINK_SO_FAR = /^\(?(?:\[[^\]\n]*(?:\](?:\(\S*)?)?)?$/

interface UrlAnnotation {
  start: number
  end: number
  url: string
  title: string
}

/**
 * One text part of an answer after a provider's search. The link that an annotation spans becomes the marker of a
 * `cite`; the annotation comes after its text, so a possible link is buffer back until it is known.
 */
export class CitedText {
  readonly #sink: EventSink
  readonly #spans: UrlAnnotation[] = []
  #buffer = ''
  /** The code points before `#buffer`. */
  #emitted = 0

  constructor(sink: EventSink) {
    this.#sink = sink
  }

  write(text: string): void {
    this.#buffer += text
    this.#emitCitations(false)
    this.#emitText(this.#plainLength(text.length))
  }

  annotate({ type, url, title, start_index: start, end_index: end }: JsonObject): void {
    if (type !== 'url_citation' || typeof url !== 'string') return
    const span = { start: countIn(start), end: countIn(end), url, title: stringIn(title) ?? url }
    this.#spans.splice(this.#spans.findLastIndex((other) => other.end <= span.end) + 1, 0, span)
    this.#emitCitations(false)
  }

  end(): void {
    this.#emitCitations(true)
    this.#emitText(this.#buffer.length)
  }

  #emitCitations(atEnd: boolean) {
    for (let span = this.#spans[0]; span; span = this.#spans[0]) {
      const end = this.#indexOf(span.end)
      if (end > this.#buffer.length && !atEnd) return
      this.#spans.shift()
      const start = this.#indexOf(span.start)
      const spanned = this.#buffer.slice(start, end)
      const isLink = WHOLE_LINK.exec(spanned)?.[0] === spanned
      const before = this.#buffer.slice(0, isLink ? start : end)
      this.#emitText(isLink ? before.replace(/ $/, '').length : before.length)
      const marker = isLink ? this.#take(this.#buffer.indexOf(spanned) + spanned.length) : ''
      // In brackets, a link only marks the claim. Without them, its words are part of the sentence.
      const markerKind: CiteEvent['markerKind'] = isLink ? (spanned.startsWith('(') ? 'url' : 'link') : 'none'
      const { url, title } = span
      this.#sink.emit({ type: 'cite', citations: [{ url, title, quote: '' }], marker, markerKind })
    }
  }

  /** The index of a code point in `#buffer`. It is past the end if that code point has not fully arrived. */
  #indexOf(codePoint: number): number {
    let index = 0
    for (let at = this.#emitted; at < codePoint && index <= this.#buffer.length; at++) {
      index += (this.#buffer.charCodeAt(index) & 0xfc00) === 0xd800 ? 2 : 1
    }
    return index
  }

  /** The length of the buffer's start that is safe to emit: it is not a link that may still get an annotation. */
  #plainLength(newLength: number): number {
    const buffer = this.#buffer
    for (const { index } of buffer.matchAll(/[([]/g)) {
      const rest = buffer.slice(index, index + MAX_HELD_LENGTH)
      const link = WHOLE_LINK.exec(rest)?.[0]
      const trailing = buffer.length - newLength - index - (link?.length ?? 0)
      const waits = link
        ? trailing < (link.startsWith('(') ? MAX_HELD_LENGTH : MAX_TRAILING_LENGTH)
        : rest.length < MAX_HELD_LENGTH && LINK_SO_FAR.test(rest)
      if (waits) return buffer[index - 1] === ' ' ? index - 1 : index
    }
    return /[ \ud800-\udbff]/.test(buffer.slice(-1)) ? buffer.length - 1 : buffer.length
  }

  #take(length: number): string {
    const text = this.#buffer.slice(0, length)
    this.#buffer = this.#buffer.slice(length)
    this.#emitted += [...text].length
    return text
  }

  #emitText(length: number) {
    if (length > 0) this.#sink.emit({ type: 'text', text: this.#take(length) })
  }
}
