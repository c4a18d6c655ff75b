import { DoornoteError, messageOf } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { HttpClient } from '../../runtime/http-client.ts'
import { MAX_SNIPPET_CHARACTERS, MAX_TITLE_CHARACTERS, MAX_URL_CHARACTERS, oneLine } from '../search/clean-results.ts'
import { createEngine } from '../search/create-engine.ts'
import type { SearchResult } from '../search/engine.ts'
import type { EngineSettings } from '../search/engine-types.ts'
import type { DocumentResult } from './collections.ts'
import { documentUrl } from './stored-passage.ts'

export const DEFAULT_TIMEOUT_SECONDS = 30

const cleaned = (text: string, most: number) => text.slice(0, most).split('\n').map(oneLine).join('\n').trim()

/** A company's engine may name a document by a path or an id, which gets a `doc:` address like an indexed file. */
function toResult(collection: string, { title, url, snippet, date }: SearchResult): DocumentResult {
  const isLink = /^(?!javascript:)[a-z][a-z\d+.-]*:\/\/[^\s<>]+$/i.test(url) && url === oneLine(url)
  return {
    title: oneLine((title || url).slice(0, MAX_TITLE_CHARACTERS)),
    url: isLink ? url : documentUrl(collection, url.replace(/^\/+/, '')),
    snippet: cleaned(snippet, MAX_SNIPPET_CHARACTERS),
    ...(date && { date: cleaned(date, MAX_TITLE_CHARACTERS) }),
    collection,
  }
}

export function remoteCollection(collection: string, settings: EngineSettings, http: HttpClient) {
  const engine = createEngine(settings, http)
  const seconds = settings.timeout ?? DEFAULT_TIMEOUT_SECONDS
  const timeoutError = () => new Error(`gave no answer in ${seconds} seconds`)
  return {
    async search(query: string, count: number, signal: AbortSignal | undefined): Promise<DocumentResult[]> {
      const results = await withDeadline({ ms: seconds * 1000, signal, timeoutError }, (signal) =>
        engine.search(query, { count, signal }),
      ).catch((cause: unknown) => {
        signal?.throwIfAborted()
        const message = `The engine of the collection "${collection}" ${messageOf(cause)}.`
        throw new DoornoteError('search_failed', message, { cause })
      })
      return results
        .filter(({ url }) => url.length <= MAX_URL_CHARACTERS)
        .slice(0, count)
        .map((result) => toResult(collection, result))
    },
    close: engine.close,
  }
}
