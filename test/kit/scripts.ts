/**
 * A script decides what a stand-in model does, whatever format it speaks. It gets what the model was sent,
 * `{ body, headers, tools: [name], choice: 'auto' | 'none' | 'required' | name, results: [text], text }`, and returns a
 * step: `{ text: string | [piece], reasoning, calls: [{ name, arguments }], usage: [input, output, cached], stop, pause }`,
 * or `{ raw: (response, request) => ... }` to write the reply itself. `pause(i)` is awaited before the i-th event.
 */

export const answers =
  (text, more = {}) =>
  () => ({ text, ...more })

export const calls =
  (name, input = {}, more = {}) =>
  () => ({ calls: [{ name, arguments: input }], ...more })

/** Our search tool, under whatever name it was offered. */
export const searchTool = ({ tools }) => tools.findLast((name) => /_web_search$/.test(name)) ?? 'web_search'

/** One round that searches for each query at once. */
export const searches =
  (...queries) =>
  (seen) => ({ calls: queries.map((query) => ({ name: searchTool(seen), arguments: { query } })) })

export const refuses =
  (status, body, headers = {}) =>
  () => ({
    raw: (response) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body)),
  })

/** The n-th request gets the n-th script, and the last one goes on. */
export function inOrder(...scripts) {
  let next = 0
  return (seen) => scripts[Math.min(next++, scripts.length - 1)](seen)
}

/** Searches whenever it is forced to, or may and has read fewer than `times` results. Otherwise it answers. */
export const researches =
  (times = 1, answer = 'High tide is at 06:42 [1].') =>
  (seen) => {
    const offered = seen.tools.includes(searchTool(seen)) && seen.choice !== 'none'
    const forced = seen.choice === 'required' || seen.choice === searchTool(seen)
    const query = seen.results.length === 0 ? 'tide times' : `tide times ${seen.results.length + 1}`
    return offered && (forced || seen.results.length < times) ? searches(query)(seen) : { text: answer }
  }

/** Cuts text into pieces of `size` UTF-16 units, through characters and markers alike. */
export const inPieces = (text, size = 3) => text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []

/** A promise and its resolver, to pause a mock server until the test is ready. */
export function deferred() {
  let open
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { open, opened }
}
