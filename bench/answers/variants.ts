import { request } from 'node:http'
import { cutToTokens, estimateTokens } from '../../src/evidence/estimate-tokens.ts'
import { renderHeader, renderInstruction } from '../../src/tools/render-sources.ts'
import { TOKENS_BY_CONTEXT_SIZE } from '../../src/tools/web-search.ts'
import { clientsOf } from '../../test/kit/gateway.ts'
import { serve } from '../../test/kit/serve.ts'
import { searchEngine, site } from '../../test/kit/web.ts'
import { KEY, startDoornote } from '../gateway/servers.ts'
import { PAGES_READ, type Question } from './questions.ts'

const ANSWER_TOKENS = 64

export type Size = keyof typeof TOKENS_BY_CONTEXT_SIZE

/** The variants differ only in one setting, and in how much of each page the site serves. */
export const VARIANTS = [
  { name: 'Our passages', readPages: PAGES_READ, servesTops: false },
  { name: 'Snippets only', readPages: 0, servesTops: false },
  { name: 'Top of each page', readPages: PAGES_READ, servesTops: true },
]

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')

function lineAsHtml(line: string): string {
  const [, level, heading] = /^(#{1,6}) (.*)/.exec(line) ?? []
  if (level) return `<h${level.length}>${heading}</h${level.length}>`
  if (line.startsWith('* ')) return `<ul><li>${line.slice(2)}</li></ul>`
  if (!line.startsWith('|')) return line ? `<p>${line}</p>` : '\n'
  return `<table><tr><td>${line.replace(/^\||\|$/g, '').replaceAll('|', '</td><td>')}</td></tr></table>`
}

function pageOf(title: string, text: string): string {
  const blocks = escaped(text).split('\n').map(lineAsHtml).join('')
  const body = blocks.replace(/<\/(table|ul)><\1>/g, '')
  return `<!doctype html><html><head><title>${escaped(title)}</title></head><body><article>${body}</article></body></html>`
}

/** The pages, cut to equal shares of the budget left after snippets. A short page's unused share goes to the others. */
function truncatedPages(results: (Question['results'][number] & { url: string })[], size: Size): string[] {
  const retrievedAt = new Date().toISOString()
  const listed = results.map((result) => `${renderHeader({ ...result, number: 1, retrievedAt })}\n${result.snippet}`)
  let left = TOKENS_BY_CONTEXT_SIZE[size] - estimateTokens([...listed, renderInstruction(retrievedAt)].join('\n\n'))
  const tops = results.map(({ text }) => text)
  const shortestFirst = [...tops.keys()].slice(0, PAGES_READ).sort((a, b) => tops[a].length - tops[b].length)
  for (const [done, at] of shortestFirst.entries()) {
    tops[at] = cutToTokens(tops[at], Math.max(0, Math.floor(left / (shortestFirst.length - done))))
    left -= estimateTokens(tops[at])
  }
  return tops
}

/** A gateway before llama.cpp, with its own engine and site. Gives the function that asks it a question. */
export async function startVariant(
  variant: (typeof VARIANTS)[number],
  model: { name: string; url: string },
  size: Size,
) {
  let found: object[] = []
  const [web, engine] = await Promise.all([site(), searchEngine(() => found)])
  // A proxy that records the prompts.
  const tap = await serve(({ url, method, text }, response) => {
    const forwarded = request(model.url + url, { method }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers))
    })
    response.on('close', () => forwarded.destroy())
    forwarded.on('error', () => response.destroy()).end(text)
  })
  const gateway = await startDoornote({
    models: { real: { model: `llamacpp/${model.name}`, base_url: `${tap.url}/v1` } },
    engines: [{ type: 'searxng', base_url: engine.url }],
    search: { read_pages: variant.readPages },
    fetch: { allow_hosts: [web.host] },
    cache: { search_ttl: 0 },
  })
  async function send(path: string, body: object) {
    const { status, json, text } = await clientsOf(gateway.url, KEY).send(path, body)
    if (status !== 200) throw new Error(`The gateway answered ${path} with ${status}: ${text}`)
    return json
  }
  let serial = 0

  return async ({ query, results }: Question) => {
    const listed = results.map((result) => ({ ...result, url: `${web.url}/page/${++serial}` }))
    const texts = variant.servesTops ? truncatedPages(listed, size) : listed.map(({ text }) => text)
    for (const [at, { url, title }] of listed.entries()) web.pages[new URL(url).pathname] = pageOf(title, texts[at])
    found = listed.map(({ url, title, snippet }) => ({ url, title, content: snippet }))
    // With the pages in the cache, a busy machine cannot miss the deadline for reading them.
    for (const { url } of listed.slice(0, variant.readPages)) await send('/v1/fetch', { url })

    const json = await send('/v1/chat/completions', {
      model: 'real',
      messages: [{ role: 'user', content: query }],
      web_search_options: { search_context_size: size },
      tools: [{ type: 'function', function: { name: 'litellm_web_search' } }],
      tool_choice: { type: 'function', function: { name: 'litellm_web_search' } },
      max_tokens: ANSWER_TOKENS,
    })
    const { content, annotations = [] } = json.choices[0].message
    return {
      queries: engine.queries.splice(0) as string[],
      prompt: tap.requests
        .splice(0)
        .at(-1)
        .json.messages.map(({ content }) => content)
        .join('\n') as string,
      reply: (content ?? '') as string,
      cited: annotations.length > 0,
      inputTokens: json.usage.prompt_tokens as number,
    }
  }
}
