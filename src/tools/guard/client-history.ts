import { unescape as decodeEscapes } from 'node:querystring'
import { LRUCache } from 'lru-cache'
import type { Source } from '../../core/source.ts'
import { pageUrl } from '../../retrieval/pages/page-url.ts'
import { joinPassages } from '../render-sources.ts'
import type { AllowedUrl, ModelHistory } from './private-text-guard.ts'

/** For private and public text each: about the size of a large context window. The oldest text is evicted first. */
export const MAX_REMEMBERED_CHARACTERS = 500_000

/** A set of texts. One that is over the limit by itself is still kept, as the only entry. */
const recentTexts = () =>
  new LRUCache<string, true>({
    maxSize: MAX_REMEMBERED_CHARACTERS,
    sizeCalculation: (_, text) => Math.min(text.length, MAX_REMEMBERED_CHARACTERS) || 1,
  })

/** The results that we returned to a model in the client, whose conversation we cannot see. */
export class ClientHistory implements ModelHistory {
  readonly #private = recentTexts()
  readonly #public = recentTexts()
  readonly #trustedUrls = recentTexts()

  add({ url, title, passages, private: isPrivate }: Source, fromConfiguredEngine = false): void {
    const texts = isPrivate ? this.#private : this.#public
    texts.set(`${url}\n${title}\n${joinPassages(passages, '\n\n')}`, true)
    if (isPrivate || fromConfiguredEngine) this.#trustedUrls.set(url, true)
  }

  texts() {
    return { privateTexts: [...this.#private.keys()], publicTexts: [...this.#public.keys()] }
  }

  findUrl(url: string): AllowedUrl | undefined {
    const { host, pathname, search } = pageUrl(url)
    const address = `//${host}${pathname}${search}`.replace(/\/$/, '')
    const decoded = decodeEscapes(address)
    const isIn = (texts: LRUCache<string, true>) =>
      [...texts.keys()].some((text) => text.includes(address) || text.includes(decoded))
    if (isIn(this.#private) || isIn(this.#trustedUrls)) return { url, publicOnly: false }
    return isIn(this.#public) ? { url, publicOnly: true } : undefined
  }
}
