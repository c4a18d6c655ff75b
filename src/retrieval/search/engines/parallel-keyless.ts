import { randomUUID } from 'node:crypto'
import { parseObject } from '../../../core/json.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { clipQuery } from '../query-syntax.ts'
import { callKeylessTool, noticeFailure, objective } from './keyless-tool.ts'
import { MAX_KEYWORD_CHARACTERS, parallelResults } from './parallel.ts'

export const createAdapter: AdapterFactory = (endpoint) => {
  // Parallel counts its limit by this id, so it stays the same.
  const session = randomUUID()
  return {
    async search(query, options) {
      const input = {
        objective: objective(query, options),
        search_queries: [clipQuery(query, MAX_KEYWORD_CHARACTERS)],
        session_id: session,
      }
      const { structured, text } = await callKeylessTool(endpoint, 'web_search', input, options.signal)
      const payload = structured ?? parseObject(text)
      if (!payload) throw noticeFailure(text)
      return parallelResults(payload.results)
    },
  }
}
