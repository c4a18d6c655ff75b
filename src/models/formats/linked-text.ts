import { append } from '../../core/append.ts'
import type { CiteEvent } from '../../core/event.ts'
import type { Citation } from '../../core/source.ts'

/** A span of the text, in code points. The end is exclusive. */
export interface Annotation {
  start: number
  end: number
  citation: Citation
}

export function codePoints(text: string): number {
  return text.length - (text.match(/[\udc00-\udfff]/g)?.length ?? 0)
}

/** A web page is named by its host. A collection's documents share one, so they are named by their titles. */
export function linkTo({ url, title, collection }: Citation): string {
  const isWebPage = !collection && /^https?:/i.test(url) && URL.canParse(url)
  const label = isWebPage ? new URL(url).hostname.replace(/^www\./, '') : title
  const target = url.replace(/[()\s<>]/g, (character) =>
    /[()]/.test(character) ? `%${character === '(' ? 28 : 29}` : encodeURI(character),
  )
  return `([${label.replace(/[[\]\\<>]/g, '\\$&').replace(/\s+/g, ' ')}](${target}))`
}

/** An answer as OpenAI's formats show it: each citation is a link in the text, and an annotation on that link. */
export class LinkedText {
  text = ''
  readonly annotations: Annotation[] = []
  /** The text that has not been counted yet. Counting waits for a citation, as most text has none. */
  #uncounted = ''
  #length = 0

  add(text: string): void {
    this.text = append(this.text, text)
    this.#uncounted = append(this.#uncounted, text)
  }

  /** Appends the links for a citation event, and returns that text with its new annotations. */
  cite({ citations, marker, markerKind, json }: CiteEvent): { text: string; annotations: Annotation[] } {
    if (json) return this.#citeInJson(citations, json)
    const annotations: Annotation[] = []
    const written = marker.trimStart()
    const space = marker.slice(0, marker.length - written.length)
    // A link whose words are part of the sentence stays as the model wrote it.
    const keeps = markerKind === 'link' && !/^\(?\[\W*\d+\W*\]/.test(written)
    let text = citations.length === 0 ? marker : ''
    this.add(text)
    for (const citation of keeps ? citations.slice(0, 1) : citations) {
      const startsLine = text === '' && (this.text === '' || this.#uncounted.endsWith('\n'))
      const lead = text === '' && (space || keeps || startsLine) ? space : ' '
      const link = keeps ? written : linkTo(citation)
      const start = this.#length + codePoints(this.#uncounted) + lead.length
      this.#length = start + codePoints(link)
      this.#uncounted = ''
      this.text += lead + link
      text += lead + link
      annotations.push({ start, end: this.#length, citation })
    }
    this.annotations.push(...annotations)
    return { text, annotations }
  }

  /** JSON takes no link, so an annotation spans what stands for the marker, or else the claim. */
  #citeInJson(citations: readonly Citation[], { claim, shown }: NonNullable<CiteEvent['json']>) {
    this.add(shown)
    this.#length += codePoints(this.#uncounted)
    this.#uncounted = ''
    const end = this.#length
    const start = Math.max(0, end - codePoints(shown.trimStart() || claim))
    const annotations = citations.map((citation) => ({ start, end, citation }))
    this.annotations.push(...annotations)
    return { text: shown, annotations }
  }
}
