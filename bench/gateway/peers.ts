import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fromNpm, fromPyPi } from '../../test/kit/install.ts'
import { type Server, startServer } from './processes.ts'
import { configFile, KEY } from './servers.ts'

export interface Contender {
  name: string
  start(standIn: string): Promise<Server>
  headers?(standIn: string): Record<string, string>
  searches: boolean
}

function portkey(): Contender[] {
  // With a later @hono/node-server, every streamed request answers 500.
  const manifest = { dependencies: { '@portkey-ai/gateway': '1.15.2' }, overrides: { '@hono/node-server': '1.13.8' } }
  const script = join(fromNpm('portkey', manifest), 'node_modules/@portkey-ai/gateway/build/start-server.js')
  return [
    {
      name: 'Portkey 1.15.2',
      start: () =>
        startServer((port) => [process.execPath, script, `--port=${port}`, '--headless'], { NODE_ENV: 'production' }),
      headers: (standIn) => ({ 'x-portkey-provider': 'openai', 'x-portkey-custom-host': `${standIn}/v1` }),
      searches: false,
    },
  ]
}

/** With the settings of its production guide, on its default server and on Granian, which its docs call faster. */
function litellm(): Contender[] {
  const folder = fromPyPi('litellm', 'litellm[proxy]')
  const installed = readdirSync(join(folder, 'lib')).flatMap((python) =>
    readdirSync(join(folder, 'lib', python, 'site-packages')),
  )
  const version = installed.map((name) => /^litellm-(.+)\.dist-info$/.exec(name)?.[1]).find(Boolean)
  const config = (standIn: string) => ({
    model_list: ['m', 'm-n200'].map((name) => ({
      model_name: name,
      litellm_params: { model: `openai/${name}`, api_base: `${standIn}/v1`, api_key: 'made-up' },
    })),
    search_tools: [{ search_tool_name: 'sx', litellm_params: { search_provider: 'searxng', api_base: standIn } }],
    litellm_settings: {
      callbacks: ['websearch_interception'],
      websearch_interception_params: { enabled_providers: ['openai'], search_tool_name: 'sx' },
      set_verbose: false,
    },
    router_settings: { routing_strategy: 'simple-shuffle' },
    general_settings: { master_key: KEY, disable_spend_logs: true, disable_error_logs: true },
  })
  const env = { LITELLM_MODE: 'PRODUCTION', LITELLM_LOG: 'ERROR', LITELLM_LOCAL_MODEL_COST_MAP: 'True' }
  return Object.entries({ Uvicorn: [], Granian: ['--run_granian'] }).map(([server, flags]) => ({
    name: `LiteLLM ${version}, ${server}`,
    start: (standIn) =>
      startServer(
        (port) => [
          join(folder, 'bin/litellm'),
          '--config',
          configFile(config(standIn)),
          '--host',
          '127.0.0.1',
          '--port',
          `${port}`,
          '--num_workers',
          '1',
          ...flags,
        ],
        { ...env, SEARXNG_API_BASE: standIn },
      ),
    searches: true,
  }))
}

/** Installs the peers on first use. */
export const loadPeers = (): Contender[] => [...portkey(), ...litellm()]
