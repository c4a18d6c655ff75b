import type { FlatDom, Node } from '../flat-dom.ts'
import { ATTRIBUTE } from '../tags.ts'

/** A longer address is dropped, and its link's text kept. */
export const MAX_URL_LENGTH = 2048
/** All addresses together may be this many times as long as the page. Past that, links are written as plain text. */
export const MAX_URL_GROWTH = 8
const SPARE_CHARACTERS = 100_000

/** Gives the addresses of a page's links and images in a form that is absolute, and safe inside `(…)`. */
export class UrlResolver {
  private readonly dom: FlatDom
  private readonly base: string | undefined
  private budget: number
  private lastLink: Node | undefined

  constructor(dom: FlatDom, base: string | undefined) {
    this.dom = dom
    this.base = base
    this.budget = SPARE_CHARACTERS + MAX_URL_GROWTH * dom.html.length
  }

  /** A link around several blocks, such as a product's card, is given for the first of them only. */
  ofLink(link: Node): string | undefined {
    if (link === this.lastLink) return undefined
    this.lastLink = link
    return this.resolve(this.dom.attribute(link, ATTRIBUTE.href))
  }

  isWithinPage(reference: string): boolean {
    if (reference.startsWith('#')) return true
    return (
      reference.includes('#') &&
      URL.parse(reference, this.base)?.href.split('#', 1)[0] === this.base?.split('#', 1)[0] &&
      this.base !== undefined
    )
  }

  ofImage(image: Node): string | undefined {
    const { dom } = this
    return this.resolve(dom.attribute(image, ATTRIBUTE['data-src']) || dom.attribute(image, ATTRIBUTE.src))
  }

  /** Returns undefined for an empty, unsafe or overlong URL. */
  private resolve(reference: string): string | undefined {
    const trimmed = reference.trim()
    if (!trimmed || trimmed === '#' || this.budget < 0) return undefined
    const url = URL.parse(trimmed, this.base)
    if (url ? !/^(?:https?|ftp|mailto|tel):$/.test(url.protocol) : this.base || trimmed.includes(':')) return undefined
    const address = url?.href ?? trimmed
    this.budget -= address.length
    if (address.length > MAX_URL_LENGTH) return undefined
    return address.replace(/[\s()<>\\|`"]/g, (char) => ({ '(': '%28', ')': '%29' })[char] ?? encodeURIComponent(char))
  }
}
