import type { Endpoint, Explain } from '../endpoint.ts'
import type { EngineOptions } from '../engine.ts'
import { EngineFailure, noCredit } from '../engine-failure.ts'
import type { Dialect, EngineSettings } from '../engine-types.ts'
import { withSites } from '../query-syntax.ts'
import { readResults, textOf } from '../read-results.ts'

const NO_OPERATORS = 'allows no search operators on a free account (400)'

/** Google's results through Serper. A free account may refuse more than ten. */
export function dialect(endpoint: Endpoint, { api_key = '' }: EngineSettings): Dialect {
  async function ask(q: string, { count, recency, language, country, signal }: EngineOptions) {
    const fields = {
      q,
      num: Math.min(count, 10),
      gl: country?.toLowerCase(),
      hl: language,
      tbs: recency && `qdr:${recency[0]}`,
    }
    const reply = await endpoint.json({ method: 'POST', fields, headers: { 'x-api-key': api_key }, explain, signal })
    return readResults(reply.organic ?? reply.news, (row) => ({ ...row, url: row.link }))
  }

  return {
    async search(query, options) {
      try {
        return await ask(withSites(query, options.domains?.allowed, options.domains?.blocked), options)
      } catch (error) {
        if (error instanceof EngineFailure && error.message === NO_OPERATORS) return ask(plainWords(query), options)
        throw error
      }
    },
  }
}

/** What the query excludes is dropped, lest it be searched for; what it asks for stays as words. */
function plainWords(query: string): string {
  return query
    .replace(/(?<!\S)-(?:"[^"]*"|\S+)|\b(?:site|filetype|intitle|inurl|intext):|\bOR\b|["()]/g, ' ')
    .replace(/ +/g, ' ')
    .trim()
}

const explain: Explain = (status, { message }) => {
  if (/not enough credits/i.test(textOf(message))) return noCredit(status)
  return /query pattern not allowed/i.test(textOf(message)) ? new EngineFailure(NO_OPERATORS, 'query') : undefined
}
