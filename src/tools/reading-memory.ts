import { unescape as decodeEscapes } from 'node:querystring'
import { pageUrl } from '../retrieval/pages/page-url.ts'
import { refuseLeak } from './private-guard.ts'

/** Of private text, and of public text: about what a large context holds. Past it, the oldest is forgotten. */
export const MAX_REMEMBERED_CHARACTERS = 500_000

class RecentTexts {
  readonly #texts = new Set<string>()
  #length = 0

  get all(): string[] {
    return [...this.#texts]
  }

  holds(piece: string): boolean {
    return this.all.some((text) => text.includes(piece))
  }

  add(text: string): void {
    if (!this.#texts.delete(text)) this.#length += text.length
    this.#texts.add(text)
    for (const oldest of this.#texts) {
      if (this.#length <= MAX_REMEMBERED_CHARACTERS || oldest === text) break
      this.#texts.delete(oldest)
      this.#length -= oldest.length
    }
  }
}

/**
 * What a model in the client has been handed. Its conversation is out of our sight, so this stands in for it when
 * private text must be kept from leaving.
 */
export class ReadingMemory {
  readonly #private = new RecentTexts()
  readonly #public = new RecentTexts()
  /** The addresses that a configured engine gave, and those of private pages. */
  readonly #trusted = new RecentTexts()

  remember({ url, text }: { url: string; text: string }, origin: 'private' | 'engine' | 'public'): void {
    const texts = origin === 'private' ? this.#private : this.#public
    texts.add(`${url}\n${text}`)
    if (origin !== 'public') this.#trusted.add(url)
  }

  checkQuery(query: string): void {
    this.#refuse('query', query)
  }

  /** Refuses a URL that the model has written private text into, and tells whether only a public page led to it. */
  checkUrl(asked: string): { publicOnly: boolean } {
    const url = pageUrl(asked)
    const address = `//${url.host}${url.pathname}${url.search}`.replace(/\/$/, '')
    const spellings = [address, decodeEscapes(address)]
    const isIn = (texts: RecentTexts) => spellings.some((spelling) => texts.holds(spelling))
    if (isIn(this.#private) || isIn(this.#trusted)) return { publicOnly: false }
    if (isIn(this.#public)) return { publicOnly: true }

    const isPrivateHost = this.#private.all.some((text) => text.startsWith(`${url.origin}/`))
    // A document that names a site does not make the site's name a secret.
    const host = this.#private.holds(url.hostname) ? '' : url.hostname
    const written = [host, url.pathname, url.search].join(' ')
    if (!isPrivateHost) this.#refuse('URL', decodeEscapes(written))
    return { publicOnly: false }
  }

  #refuse(what: 'query' | 'URL', text: string) {
    refuseLeak(what, text, { privateTexts: this.#private.all, publicTexts: this.#public.all })
  }
}
