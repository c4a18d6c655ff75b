import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { KOREAN_QUESTION, prose } from '../gateway/material.ts'
import { SCRATCH } from '../gateway/processes.ts'
import { KEY } from '../gateway/servers.ts'
import type { Way } from './ways.ts'

export interface Job {
  name: string
  /** The usual size, in the unit that the name gives. A job with none runs once. */
  size?: number
  /** What a right result holds. Any other stops the benchmark. */
  expects: RegExp
  /** The settings that it needs beside the usual ones. */
  config?(size: number): object
  /** `n` is new for each run, so that no cache answers. Undefined where the interface lacks the feature. */
  run(way: Way, size: number, n: number): Promise<unknown> | undefined
}

const LATE = /minutes late/
const CITED = /"match": ?"found"/
const GIVE_UP_MS = 60_000

export const textOf = (result: unknown) => (typeof result === 'string' ? result : JSON.stringify(result))

/** Asks again until the result matches. */
async function until(wanted: RegExp, ask: () => Promise<unknown>, pauseMs: number) {
  for (const endAt = Date.now() + GIVE_UP_MS; ; await sleep(pauseMs)) {
    const result = await ask().catch(String)
    if (wanted.test(textOf(result)) || Date.now() > endAt) return result
  }
}

function pageJobs(site: string): Job[] {
  const page = (name: string, kind: string, size: number, query?: string): Job => ({
    name,
    size,
    expects: LATE,
    run: (way, size, n) => way.fetch(`${site}/${kind}/${size}/${n}`, query),
  })
  const browser = { sandbox: process.getuid?.() !== 0 }
  return [
    page('Page, 12 KB', 'article', 100),
    page('Page, 0.4 MB, with a query', 'article', 3300, 'late ferry'),
    page('PDF, 30 pages', 'pdf', 30),
    page('DOCX, 300 paragraphs', 'docx', 300),
    page('XLSX, 1,000 rows', 'xlsx', 1000),
    page('PPTX, 30 slides', 'pptx', 30),
    page('HWP, 300 paragraphs', 'hwp', 300),
    page('HWPX, 300 paragraphs', 'hwpx', 300),
    {
      ...page('Browser, 50 paragraphs', 'app', 50),
      config: () => ({ fetch: { allow_hosts: [new URL(site).host], browser } }),
    },
    { ...page('Korean query, English page of 40 KB', 'english', 400, KOREAN_QUESTION), expects: /begin in March/ },
  ]
}

function answerJobs(site: string): Job[] {
  const contents = (n: number) => [{ role: 'user', parts: [{ text: `tides ${n}` }] }]
  const gemini = { model: 'gemini/*', base_url: `${site}/v1beta`, api_key: 'made-up' }
  return [
    {
      name: 'Answer, 5 cited sentences',
      size: 5,
      expects: CITED,
      run: (way, size, n) => way.ask?.(`tides ${n}`, `m${size}`),
    },
    {
      name: 'Korean answer, English pages, 5 sentences',
      size: 5,
      expects: CITED,
      run: (way, size, n) => way.ask?.(`${KOREAN_QUESTION} ${n}`, `korean${size}`),
    },
    {
      name: 'Gemini called, 5 sentences',
      size: 5,
      expects: CITED,
      config: () => ({ models: { '*': gemini } }),
      run: (way, size, n) => way.ask?.(`tides ${n}`, `m${size}`),
    },
    {
      name: 'Gemini served, 5 sentences',
      size: 5,
      expects: /groundingSupports/,
      run: (way, size, n) =>
        way.post?.(`/v1beta/models/m${size}:streamGenerateContent?alt=sse`, {
          contents: contents(n),
          tools: [{ googleSearch: {} }],
        }),
    },
  ]
}

function compatJobs(site: string): Job[] {
  const route = (name: string, path: string, body: (size: number, n: number) => object, size?: number): Job => ({
    name: `Compatible: ${name}`,
    size,
    expects: size ? LATE : /\/real\//,
    run: (way, size, n) => way.post?.(path, body(size, n)),
  })
  const search = (field: string) => (_: number, n: number) => ({ [field]: `tides ${n}` })
  const url = (size: number, n: number) => ({ url: `${site}/article/${size}/${n}` })
  const urls = (size: number, n: number) => ({
    urls: Array.from({ length: size }, (_, at) => `${site}/article/100/${n}-${at}`),
  })
  return [
    route('SearXNG search', '/compat/searxng/search', search('q')),
    route('Tavily search', '/compat/tavily/search', search('query')),
    route('Tavily extract, 2 pages', '/compat/tavily/extract', urls, 2),
    route('Open WebUI load, 2 pages', '/compat/open-webui/load', urls, 2),
    route('Firecrawl scrape, 12 KB', '/compat/firecrawl/v2/scrape', url, 100),
    route('Ollama fetch, 12 KB', '/api/web_fetch', url, 100),
  ]
}

/** The gateway watches the folder, and every interface searches the one index. */
function folderJobs(): Job[] {
  let folder = ''
  function config(files: number) {
    folder = mkdtempSync(join(SCRATCH, 'folder-'))
    for (let n = 0; n < files; n++) writeFileSync(join(folder, `${n}.md`), prose(40 * n, 40))
    return { collections: { log: { paths: [folder] } }, keys: { bench: { key: KEY, collections: ['log'] } } }
  }
  return [
    {
      name: 'Collection search, 200 files',
      size: 200,
      expects: LATE,
      config,
      run: (way, _, n) => until(LATE, () => way.search(`late ferry report ${n}`, 'log'), 100),
    },
    {
      name: 'Watched file searchable, 200 files',
      size: 200,
      expects: /was seen/,
      config,
      run(way, _, n) {
        writeFileSync(join(folder, '0.md'), `Walrus ${n} was seen.`)
        return until(new RegExp(`Walrus ${n} was seen`), () => way.search('walrus', 'log'), 20)
      },
    },
  ]
}

function reloadJob(site: string): Job {
  const named = (count: number, make: (n: number) => object) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`n${n}`, make(n)]))
  const model = () => ({ model: 'openai/m', base_url: `${site}/v1`, api_key: 'made-up' })
  return {
    name: 'Reload, 20 models and 20 keys',
    size: 20,
    expects: /Finished/,
    config: () => ({ models: named(1, model) }),
    run({ reload, post }, size, n) {
      if (!reload || !post) return undefined
      reload({
        models: { ...named(size, model), [`new${n}`]: model() },
        keys: { ...named(size, (at) => ({ key: `${KEY}-${at}` })), bench: { key: KEY } },
      })
      const request = { model: `new${n}`, messages: [{ role: 'user', content: 'Hello' }] }
      return until(/Finished/, () => post('/v1/chat/completions', request), 1)
    },
  }
}

export const jobsAt = (site: string): Job[] => [
  { name: 'Search', expects: LATE, run: (way, _, n) => way.search(`tides ${n}`) },
  ...pageJobs(site),
  ...answerJobs(site),
  ...compatJobs(site),
  ...folderJobs(),
  reloadJob(site),
]
