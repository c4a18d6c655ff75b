import { FRESH_SECONDS } from '../retrieval/search/create-searcher.ts'
import { isTimeSensitive } from '../retrieval/search/prepare-query.ts'

/** The `maxAgeSeconds` of a page that is asked for. `purpose` is the query or the question that it is to answer. */
export function oldestPage(fresh: boolean | undefined, purpose = ''): number | undefined {
  if (fresh) return 0
  return isTimeSensitive(purpose) ? FRESH_SECONDS : undefined
}
