import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { freePort } from './free-port.ts'
import { scratch } from './scratch.ts'
import { sendJson, serve } from './serve.ts'

/**
 * Starts a real searx (Debian's `searx` package) for the length of one test. Its only engine is a loopback stub, so
 * nothing leaves the machine. `hits(query)` gives `[{ url, title, text }]`, or an HTTP status for the stub to fail with.
 * Resolves to `{ url, queries }`, where `queries` are those that reached the stub.
 */
export async function startSearx(hits) {
  const queries = []
  const stub = await serve(async (request, response) => {
    queries.push(request.query.q)
    const found = await hits(request.query.q)
    if (typeof found === 'number') sendJson(response, {}, found)
    else sendJson(response, { hits: found })
  })
  const port = await freePort()
  // JSON is YAML too.
  const folder = scratch({ 'settings.yml': JSON.stringify(settings(port, stub.url)) })
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8', SEARX_SETTINGS_PATH: join(folder, 'settings.yml') }
  const searx = spawn('searx-run', { env, stdio: ['ignore', 'ignore', 'pipe'] })
  onTestFinished(() => void searx.kill('SIGKILL'))
  let log = ''
  searx.stderr.on('data', (piece) => {
    log += piece
  })
  await once(searx, 'spawn')
  const url = `http://127.0.0.1:${port}`
  const state = () =>
    fetch(`${url}/config`).then(
      ({ status }) => status,
      () => log,
    )
  await expect.poll(state, { timeout: 90_000, interval: 200 }).toBe(200)
  return { url, queries }
}

/** Debian ships no defaults, so every section must be here. */
const settings = (port, stub) => ({
  general: { debug: false, instance_name: 'test', contact_url: false },
  brand: {},
  search: {
    safe_search: 0,
    autocomplete: '',
    default_lang: '',
    ban_time_on_fail: 0,
    max_ban_time_on_fail: 0,
    prefer_configured_language: false,
  },
  server: {
    port,
    bind_address: '127.0.0.1',
    secret_key: 'only-for-tests',
    base_url: false,
    image_proxy: false,
    http_protocol_version: '1.0',
    method: 'GET',
    default_http_headers: {},
  },
  ui: {
    static_path: '/usr/share/python3-searx/static',
    templates_path: '/usr/share/python3-searx/templates',
    default_theme: 'oscar',
    default_locale: '',
    theme_args: { oscar_style: 'logicodev' },
  },
  outgoing: { request_timeout: 20, useragent_suffix: '', pool_connections: 10, pool_maxsize: 10 },
  locales: { en: 'English' },
  doi_resolvers: { none: 'http://127.0.0.1/' },
  default_doi_resolver: 'none',
  engines: [
    {
      name: 'stub',
      engine: 'json_engine',
      shortcut: 'st',
      categories: 'general',
      enable_http: true,
      search_url: `${stub}/?q={query}`,
      results_query: 'hits',
      url_query: 'url',
      title_query: 'title',
      content_query: 'text',
    },
  ],
})
