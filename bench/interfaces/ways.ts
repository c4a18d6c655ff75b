import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { createDoornote } from 'doornote'
import { HEADERS, post } from '../gateway/load.ts'
import { CLI, type startDoornote } from '../gateway/servers.ts'

type Gateway = Awaited<ReturnType<typeof startDoornote>>

/** One interface. It lacks the methods for what it does not offer. */
export interface Way {
  search(query: string, collection?: string): Promise<unknown>
  fetch(url: string, query?: string): Promise<unknown>
  ask?(question: string, model: string): Promise<unknown>
  post?(path: string, body: object): Promise<string>
  reload?: Gateway['reload']
  close?(): Promise<void>
}

const env = { PATH: process.env.PATH ?? '' }

function overHttp(gateway: Gateway): Way {
  const send = async (path: string, body: object) => (await post(gateway, path, JSON.stringify(body))).text()
  return {
    search: (query, collection) => send('/v1/search', { query, collections: collection && [collection] }),
    fetch: (url, query) => send('/v1/fetch', { url, query }),
    ask: (content, model) =>
      send('/v1/chat/completions', { model, web_search_options: {}, messages: [{ role: 'user', content }] }),
    post: send,
    reload: gateway.reload,
  }
}

async function overMcp(transport: Parameters<Client['connect']>[0]): Promise<Way> {
  const client = new Client({ name: 'bench', version: '1' })
  await client.connect(transport)
  return {
    search: (query, collection) =>
      client.callTool({ name: collection ? 'search_documents' : 'web_search', arguments: { query } }),
    fetch: (url, query) => client.callTool({ name: 'fetch_url', arguments: { url, query } }),
    close: () => client.close(),
  }
}

async function inLibrary(file: string): Promise<Way> {
  const library = await createDoornote({ config: file, env })
  return {
    search: (query, collection) => library.search(query, collection ? { collections: [collection] } : {}),
    fetch: (url, query) => library.fetch(url, { query }),
    ask: (question, model) => library.ask(question, { model }),
    close: library.close,
  }
}

function byCommand(file: string): Way {
  const command = async (...args: string[]) =>
    (await promisify(execFile)(process.execPath, [CLI, ...args, '--config', file], { env, maxBuffer: 2 ** 26 })).stdout
  const flag = (name: string, value?: string) => (value ? [name, value] : [])
  return {
    search: (query, collection) => command('search', query, ...flag('--collection', collection)),
    fetch: (url, query) => command('fetch', url, ...flag('--query', query)),
    ask: (question, model) => command('ask', question, '--model', model, '--json'),
  }
}

/** Each opens an interface, on a config file or on the gateway that runs with the same config. */
export const WAYS: Record<string, (file: string, gateway: Gateway) => Way | Promise<Way>> = {
  Library: inLibrary,
  HTTP: (_, gateway) => overHttp(gateway),
  'MCP, stdio': (file) =>
    overMcp(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--config', file], env })),
  'MCP, HTTP': (_, { url }) =>
    overMcp(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers: HEADERS } })),
  'CLI, with its start': byCommand,
}
