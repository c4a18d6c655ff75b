import type { AdapterFactory } from '../engine-types.ts'
import { readRecords, saysNoResults } from '../read-results.ts'
import { callKeylessTool, noticeFailure, objective } from './keyless-tool.ts'

/** Exa's anonymous MCP endpoint. It answers in text, and may send its limit notice as a success. */
export const createAdapter: AdapterFactory = (endpoint) => ({
  async search(query, options) {
    const input = { query, objective: objective(query, options), numResults: options.count }
    const { text } = await callKeylessTool(endpoint, 'web_search_exa', input, options.signal)
    const results = readRecords(text)
    if (results.length === 0 && !saysNoResults(text)) throw noticeFailure(text)
    return results
  },
})
