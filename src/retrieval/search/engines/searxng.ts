import { isObject, type JsonObject } from '../../../core/json.ts'
import { bearer, type ClassifyError } from '../endpoint.ts'
import type { SearchResult } from '../engine.ts'
import { EngineFailure, redact } from '../engine-failure.ts'
import type { AdapterFactory } from '../engine-types.ts'
import { withSites } from '../query-syntax.ts'
import { readResults, textOf } from '../read-results.ts'
import { withDirectAnswers } from './searxng-answers.ts'

/** SearXNG, and its ancestor searx. It has no count and no country of its own. */
export const createAdapter: AdapterFactory = (endpoint, { api_key }) => {
  const headers = bearer(api_key)
  const classifyError: ClassifyError = (status, body) => {
    const at = `at ${endpoint.url.origin}`
    if (status === 403) {
      return new EngineFailure(
        `refused the JSON format ${at} (403). Add "json" to search.formats in SearXNG's settings.yml`,
      )
    }
    if (status === 302) {
      return new EngineFailure(
        `answered with a redirect ${at} (302). Check base_url, and that SearXNG's server.limiter is off`,
      )
    }
    const parameter = status === 400 && /for parameter (\w+)$/.exec(textOf(body.error))?.[1]
    return parameter ? new EngineFailure(`refused the value of "${parameter}" (400)`, 'query') : undefined
  }

  return {
    async search(query, { recency, language, country, domains, signal }) {
      const fields = {
        q: withSites(withoutCommands(query), domains?.allowed),
        format: 'json',
        language: language && country ? `${language}-${country}` : language,
        time_range: recency,
      }
      const reply = await endpoint.json({ method: 'GET', fields, headers, classifyError, signal })
      const pages = readResults(reply.results, ({ url, title, content, publishedDate }) => ({
        url,
        title,
        snippet: content,
        date: publishedDate,
      }))
      // Only the origin is shown, as the rest of `base_url` may hold a secret.
      const ownPage = `${endpoint.url.origin}/search?${new URLSearchParams({ q: fields.q })}`
      const results = withDirectAnswers([...pages, ...infoboxes(reply)], reply.answers, ownPage)
      const silent = reply.unresponsive_engines
      if (results.length > 0 || !Array.isArray(silent) || silent.length === 0) return results
      const reasons = silent.map((pair) => (Array.isArray(pair) ? pair.join(': ') : pair)).join(', ')
      const cause = redact(reasons, [api_key, fields.q, query])
      // The list also names suspended engines, which a healthy SearXNG nearly always has. So this may be just no hits.
      throw new EngineFailure(`got no answer from its own engines (${cause})`, 'query')
    },
  }
}

/** A word that starts with one of these marks picks an engine, a language or a time-out, or redirects to another site. */
function withoutCommands(query: string): string {
  return query.replace(/(?<!\S)([!:?<]+)(\S*)/g, (_, marks: string, rest: string) => rest || `"${marks}"`)
}

/** By default Wikipedia appears only here. */
function infoboxes({ infoboxes: boxes }: JsonObject): SearchResult[] {
  return (Array.isArray(boxes) ? boxes : []).flatMap((box) =>
    isObject(box) && typeof box.id === 'string' && box.content
      ? [{ title: textOf(box.infobox), url: box.id, snippet: textOf(box.content) }]
      : [],
  )
}
