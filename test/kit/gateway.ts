import Anthropic from '@anthropic-ai/sdk'
import { GoogleGenAI } from '@google/genai'
import OpenAI from 'openai'
import { loadConfig } from '../../src/config/load-config.ts'
import { startServer } from '../../src/entry/server/start-server.ts'
import { atEnd } from './at-end.ts'
import { chatModel } from './chat-model.ts'
import { scratch } from './scratch.ts'
import { researches } from './scripts.ts'
import { searchEngine } from './web.ts'

export const KEY = 'key-of-the-tests'

/** Official clients, and a bare `send(path, body, headers)` that gives `{ status, headers, text, json }`. */
export function clientsOf(url, apiKey = KEY) {
  return {
    openai: new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: url, apiKey, maxRetries: 0 }),
    google: new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: url } }),
    async send(path, body, headers = {}) {
      const reply = await fetch(url + path, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json', ...headers },
        body: typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
      })
      const text = await reply.text()
      const json = reply.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined
      return { status: reply.status, headers: reply.headers, text, json }
    },
  }
}

/** A gateway on a config (an object, or a file's path), for the length of one test. It sees only `env`. */
export async function runGateway(config, { env = {}, now, apiKey, dataDir = scratch() } = {}) {
  const variables = { DOORNOTE_DATA_DIR: dataDir, DOORNOTE_KEYLESS: 'off', ...env }
  const loaded = await loadConfig(config, variables)
  const logs = []
  const logTo = { write: (line) => logs.push(JSON.parse(line)) }
  const notices = []
  const onNotice = (notice) => notices.push(notice)
  const server = await startServer(loaded, { host: '127.0.0.1', port: 0, env: variables, now, logTo, onNotice })
  let closing
  const stop = () => (closing ??= server.close(0))
  atEnd(stop)
  return {
    url: server.url,
    server,
    logs,
    notices,
    warnings: loaded.warnings,
    ...clientsOf(server.url, apiKey),
    stop,
    /** A new gateway on the same config and data. */
    restart: () => stop().then(() => runGateway(config, { env, now, apiKey, dataDir })),
  }
}

/**
 * A gateway whose model `m` follows the script `model` (see scripts.ts) on the stand-in that `upstream` starts, with a
 * stand-in engine that gives `results`. It reads no result page unless given a `site`, so no test leaves loopback.
 */
export async function startGateway(options = {}) {
  const { model: script = researches(), upstream = chatModel, results, site, settings, config = {}, ...rest } = options
  const [model, engine] = await Promise.all([upstream(script), searchEngine(results)])
  const gateway = await runGateway(
    {
      engines: [{ type: 'searxng', base_url: engine.url }],
      keys: { tests: { key: KEY, admin: true } },
      cache: { search_ttl: 0, page_ttl: 0 },
      ...config,
      models: { m: { ...model.settings, retries: 0, ...settings }, ...config.models },
      search: { read_pages: site ? 3 : 0, ...config.search },
      fetch: { allow_hosts: site ? [site.host] : [], ...config.fetch },
    },
    rest,
  )
  return { ...gateway, model, engine }
}
