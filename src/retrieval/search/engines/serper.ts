import type { ClassifyError } from '../endpoint.ts'
import type { EngineOptions } from '../engine.ts'
import { EngineFailure, noCredit } from '../engine-failure.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { withSites } from '../query-syntax.ts'
import { readResults, textOf } from '../read-results.ts'

class OperatorsRefused extends EngineFailure {}

/** Google's results through Serper. A free account may refuse more than ten. */
export const createAdapter: AdapterFactory = (endpoint, { api_key = '' }) => {
  async function ask(q: string, { count, recency, language, country, signal }: EngineOptions) {
    const fields = {
      q,
      num: Math.min(count, 10),
      gl: country?.toLowerCase(),
      hl: language,
      tbs: recency && `qdr:${recency[0]}`,
    }
    const reply = await endpoint.json({
      method: 'POST',
      fields,
      headers: { 'x-api-key': api_key },
      classifyError,
      signal,
    })
    return readResults(reply.organic ?? reply.news, (row) => ({ ...row, url: row.link }))
  }

  return {
    async search(query, options) {
      try {
        return await ask(withSites(query, options.domains?.allowed, options.domains?.blocked), options)
      } catch (error) {
        if (error instanceof OperatorsRefused) return ask(plainWords(query), options)
        throw error
      }
    },
  }
}

/** The query without operators. Excluded terms are removed too, or they would be searched for. */
function plainWords(query: string): string {
  return query
    .replace(/(?<!\S)-(?:"[^"]*"|\S+)|\b(?:site|filetype|intitle|inurl|intext):|\bOR\b|["()]/g, ' ')
    .replace(/ +/g, ' ')
    .trim()
}

const classifyError: ClassifyError = (status, { message }) => {
  if (/not enough credits/i.test(textOf(message))) return noCredit(status)
  if (!/query pattern not allowed/i.test(textOf(message))) return undefined
  return new OperatorsRefused('allows no search operators on a free account (400)', 'query')
}
