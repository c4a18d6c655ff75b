import type { Source } from '../core/source.ts'
import { type CiterEvent, Claims, type KeptMarkerListener } from './citing/claims.ts'
import { Lookahead } from './citing/lookahead.ts'
import { type Marker, MarkerReader } from './citing/markers.ts'
import { followsName, SUBSCRIPT_LOOKAHEAD, subscriptVerdict } from './citing/subscripts.ts'
import { type Region, regionOpenedBy } from './citing/verbatim-regions.ts'
import { splitSentences } from './sentences.ts'

export interface Citer {
  write(text: string): void
  /** Emits any buffered text, and ends the last sentence. Text written after it starts a new line. */
  end(): void
}

/** The most white space that is buffered in case a marker follows it. */
export const MAX_GAP_LENGTH = 32

const MAX_STOP_CONTEXT = 48
const SPACE = /[ \t\u00a0\u3000]/
const MARKER_OPENERS = '[【［〔(（<h\ue200'
const STOPS = '.!?。！？'
/** What may follow a full stop and still belong to its sentence. */
const CLOSERS = `${STOPS}"'”’)]」』）*_`
const SPECIAL_CHARACTER = /[[【［〔(（<\ue200`~$\\{\r\n.!?。！？]|h(?:ttp|t{0,2}$)/g
const HIGH_SURROGATE = /[\ud800-\udbff]/

class StreamingCiter implements Citer {
  readonly #input = new Lookahead()
  readonly #markers: MarkerReader
  readonly #claims: Claims
  #at = 0
  #pendingSurrogate = ''
  #region: Region | undefined
  /** The text up to a full stop, until what follows shows whether the sentence ended there. */
  #stop: string | undefined

  constructor(sources: readonly Source[], emit: (event: CiterEvent) => void, onKeptMarker?: KeptMarkerListener) {
    this.#markers = new MarkerReader(this.#input, sources)
    this.#claims = new Claims(sources, emit, onKeptMarker)
  }

  write(text: string): void {
    const whole = this.#pendingSurrogate + text
    this.#pendingSurrogate = HIGH_SURROGATE.test(whole.slice(-1)) ? whole.slice(-1) : ''
    this.#read(this.#pendingSurrogate ? whole.slice(0, -1) : whole)
  }

  end(): void {
    this.#input.ended = true
    this.#read(this.#pendingSurrogate)
    this.#pendingSurrogate = ''
    this.#claims.endText()
    this.#input.ended = false
    this.#region = this.#stop = undefined
  }

  #read(text: string): void {
    const input = this.#input
    input.text = input.text.slice(this.#at) + text
    input.needsMore = false
    this.#at = 0
    while (this.#at < input.text.length && !input.needsMore) {
      if (this.#region) this.#readRegion(this.#region)
      else this.#readProse()
    }
    this.#claims.flush()
  }

  #take(end: number): string {
    const text = this.#input.text.slice(this.#at, end)
    this.#at = end
    return text
  }

  #readRegion(region: Region): void {
    const { text } = this.#input
    let end = this.#at
    while (end < text.length && region(text.charAt(end))) end++
    if (end < text.length) this.#region = undefined
    this.#claims.pass(this.#take(end))
  }

  /** Reads a gap and what follows it, or nothing if more text is needed to tell what that is. */
  #readProse(): void {
    const input = this.#input
    const claims = this.#claims
    const start = input.skip(this.#at, SPACE, MAX_GAP_LENGTH)
    const next = input.peek(start)
    if (input.needsMore) return
    if (next === '' || next === '\n' || next === '\r') {
      this.#stop = undefined
      claims.endLine()
      claims.pass(this.#take(start + next.length))
      return
    }
    if (MARKER_OPENERS.includes(next) && (this.#readMarker(start) || input.needsMore)) return
    if (this.#stop !== undefined && start === this.#at && CLOSERS.includes(next)) {
      claims.prose(this.#take(start + 1))
      this.#stop = (this.#stop + next).slice(-MAX_STOP_CONTEXT)
      return
    }
    const gap = this.#take(start)
    this.#resolveSentenceEnd(gap, next)
    claims.pass(gap)
    if (!SPACE.test(next)) this.#readText(next)
  }

  #resolveSentenceEnd(gap: string, next: string): void {
    const stop = this.#stop
    this.#stop = undefined
    if (stop === undefined) return
    const before = gap ? `${stop} ` : stop
    // Only one character of what follows is known. With a stop after it, a digit reads as more of a date: 2024. 3. 5.
    const sample = `${before}${SPACE.test(next) ? 'A' : next}.`
    if (splitSentences(sample).some(({ start }) => start === before.length)) this.#claims.endSentence()
  }

  #readText(first: string): void {
    const claims = this.#claims
    const { text } = this.#input
    if ('`~$\\{['.includes(first)) this.#region = regionOpenedBy(first, claims.recent.slice(-1), claims.startsLine)
    if (this.#region) {
      claims.pass(this.#take(this.#at + 1))
    } else if (STOPS.includes(first)) {
      // The number of a list item or a heading ends no sentence.
      const isNumbering = /^[\s>#*_-]*[\d.]+$/.test(claims.recent)
      claims.prose(this.#take(this.#at + 1))
      if (!isNumbering) this.#stop = claims.recent
    } else {
      SPECIAL_CHARACTER.lastIndex = this.#at + 1
      let end = SPECIAL_CHARACTER.exec(text)?.index ?? text.length
      while (SPACE.test(text.charAt(end - 1))) end--
      claims.prose(this.#take(end))
    }
  }

  /** Handles the marker at an offset. Returns false if there is none. */
  #readMarker(start: number): boolean {
    const input = this.#input
    const claims = this.#claims
    const before = claims.recent + input.text.slice(this.#at, start)
    const marker = this.#markers.read(start, before)
    if (!marker || input.needsMore) return false
    if (marker.isInvented) {
      this.#take(marker.end)
      const sources = marker.sources.filter((source) => claims.isBackedBy({ ...marker, sources: [source] }))
      if (sources.length > 0) claims.marker({ ...marker, sources }, '')
      return true
    }
    if (marker.kind === 'number' && claims.startsLine) {
      const isAlone = /^[\r\n.]?$/.test(input.peek(input.skip(marker.end, SPACE, MAX_GAP_LENGTH)))
      if (input.needsMore) return false
      if (!isAlone || !claims.hasEarlierClaim) {
        const isReference = /[\s:.*]/.test(input.peek(marker.end))
        claims.announce(marker, this.#take(marker.end), isReference)
        return true
      }
    }
    const isCode = marker.kind === 'number' && this.#isSubscript(marker, start, before)
    if (input.needsMore || isCode) return false
    claims.marker(marker, this.#take(marker.end))
    return true
  }

  #isSubscript(marker: Marker, start: number, before: string): boolean {
    const input = this.#input
    const end = followsName(before) ? input.skip(marker.end, /[^\n]/, SUBSCRIPT_LOOKAHEAD) : marker.end
    const verdict = subscriptVerdict(before, input.text.slice(start, marker.end), input.text.slice(marker.end, end))
    return verdict === 'code' || (verdict === 'unclear' && !input.needsMore && !this.#claims.isBackedBy(marker))
  }
}

/**
 * Turns one run of answer text into text and cite events as it streams. Their texts and markers, joined, are the text
 * written, less markers with invented ids. Each other marker makes a cite event, and so does the end of each sentence
 * or line that no marker ends.
 */
export function createCiter(
  sources: readonly Source[],
  emit: (event: CiterEvent) => void,
  onKeptMarker?: KeptMarkerListener,
): Citer {
  return new StreamingCiter(sources, emit, onKeptMarker)
}
