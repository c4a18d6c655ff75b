import { unescape as decodeEscapes } from 'node:querystring'
import { LRUCache } from 'lru-cache'
import type { Source } from '../../core/source.ts'
import { IndexedText } from '../../privacy/indexed-text.ts'
import { pageUrl } from '../../retrieval/pages/page-url.ts'
import { type KnownTexts, type ModelHistory, type ShownUrl, textOfSource } from './model-history.ts'

/** For private and public text each: about the size of a large context window. The oldest text is evicted first. */
export const MAX_REMEMBERED_CHARACTERS = 500_000

/** Values by their texts. A text that is over the limit by itself is still kept, as the only entry. */
const recentTexts = <Value extends object | true>() =>
  new LRUCache<string, Value>({
    maxSize: MAX_REMEMBERED_CHARACTERS,
    sizeCalculation: (_, text) => Math.min(text.length, MAX_REMEMBERED_CHARACTERS) || 1,
  })

const holds = (texts: { keys(): Iterable<string> }, ...wanted: string[]) =>
  [...texts.keys()].some((text) => wanted.some((each) => text.includes(each)))

/**
 * The results that this process returned to a model in the client, whose conversation we cannot see. The guard knows
 * the private ones by their hashes, so here they are kept only for their URLs.
 */
export class ClientHistory implements ModelHistory {
  readonly knowsUrlOrigins = false
  readonly #private = recentTexts<true>()
  readonly #public = recentTexts<IndexedText>()
  readonly #engineUrls = recentTexts<true>()

  add(source: Source, fromConfiguredEngine = false): void {
    const text = textOfSource(source)
    if (source.private) this.#private.set(`${source.url}\n${text}`, true)
    else this.#public.set(text, new IndexedText(text))
    if (fromConfiguredEngine) this.#engineUrls.set(source.url, true)
  }

  texts(): KnownTexts {
    return { private: [], public: [...this.#public.values()], system: [], unverified: [], isComplete: false }
  }

  hasPrivateSource = () => this.#private.size > 0

  isPrivateOrigin = (origin: string) => holds(this.#private, `${origin}/`)

  findUrl(url: string): ShownUrl | undefined {
    const { host, pathname, search } = pageUrl(url)
    const address = `//${host}${pathname}${search}`.replace(/\/$/, '')
    const spellings = [address, decodeEscapes(address)]
    if (holds(this.#private, ...spellings) || holds(this.#engineUrls, ...spellings)) return { url, publicOnly: false }
    return holds(this.#public, ...spellings) ? { url, publicOnly: true } : undefined
  }
}
