import { unescape as decodeEscapes } from 'node:querystring'
import { DoornoteError } from '../../core/error.ts'
import { findPrivateLeak, type KnownTexts } from '../../privacy/private-text.ts'
import { pageUrl } from '../../retrieval/pages/page-url.ts'

const LEAKS = { identifier: 'an identifier', number: 'a long number', phrase: 'a run of words' }

export interface AllowedUrl {
  url: string
  /** A public page or a keyless engine gave the URL, so it must not lead to a host in `allow_hosts`. */
  publicOnly: boolean
}

/** What a model has read: its conversation in the loop, or the results that we returned to a model in the client. */
export interface ModelHistory {
  texts(): KnownTexts
  /** The URL if the model was shown it, and undefined if the model wrote it. Throws where only shown URLs are allowed. */
  findUrl(target: string): AllowedUrl | undefined
}

/** Keeps private text from leaving in a query, in a URL or through a provider's search. A refused check rejects. */
export class PrivateTextGuard {
  readonly #history: ModelHistory

  constructor(history: ModelHistory) {
    this.#history = history
  }

  async checkQuery(query: string): Promise<void> {
    refuseLeak('query', query, this.#history.texts())
  }

  async checkUrl(target: string): Promise<AllowedUrl> {
    const shown = this.#history.findUrl(target)
    if (shown) return shown
    const texts = this.#history.texts()
    const { origin, hostname, pathname, search } = pageUrl(target)
    const isPrivateHost = texts.privateTexts.some((text) => text.startsWith(`${origin}/`))
    // A host name is not a secret just because a private document mentions it.
    const host = texts.privateTexts.some((text) => text.includes(hostname)) ? '' : hostname
    if (!isPrivateHost) refuseLeak('URL', decodeEscapes([host, pathname, search].join(' ')), texts)
    return { url: target, publicOnly: false }
  }

  /** We cannot check the queries of a provider's own search, so any private text rules it out. */
  async checkProviderSearch(): Promise<void> {
    if (this.#history.texts().privateTexts.length === 0) return
    const message =
      "This conversation holds private text, which the provider's search could send out. Search at the gateway."
    throw new DoornoteError('invalid_request', message)
  }
}

function refuseLeak(what: 'query' | 'URL', text: string, known: KnownTexts): void {
  const leak = findPrivateLeak(text, known)
  if (!leak) return
  const message = `The ${what} repeats ${LEAKS[leak]} from a private source, so it was not sent. Search in general words.`
  throw new DoornoteError('query_refused', message)
}
