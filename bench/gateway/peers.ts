import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fromNpm, fromPyPi } from '../../test/kit/install.ts'
import { SCRATCH, type Server, startServer } from './processes.ts'
import { configFile, KEY } from './servers.ts'

export interface Contender {
  name: string
  start(standIn: string): Promise<Server>
  headers?(standIn: string): Record<string, string>
  /** The route on which it runs a search, if any. */
  searchesOn: readonly string[]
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
      searchesOn: [],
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
    model_list: ['m', 'm-n200', 'm-n200-d10'].map((name) => ({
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
    searchesOn: ['/v1/chat/completions'],
  }))
}

/** vLLM's Agentic API and SMG, both in Rust, with their logs off. */
function nativePeers(): Contender[] {
  const bin = join(fromPyPi('native-gateways', 'agentic-api==0.9.0', 'smg==1.13.0'), 'bin')
  const agenticEnv = (standIn: string) => ({
    AGENTIC_API_HOME: SCRATCH,
    AGENTIC_WEB_SEARCH_PROVIDER: 'brave',
    AGENTIC_WEB_SEARCH_BASE_URL: standIn,
    AGENTIC_WEB_SEARCH_MAX_CONCURRENT_QUERIES: '64',
    BRAVE_API_KEY: 'made-up',
    RUST_LOG: 'error',
  })
  const agentic = (standIn: string, port: number) =>
    `--llm-api-base ${standIn} --gateway-host 127.0.0.1 --gateway-port ${port} --skip-llm-ready-check`
  const smg = (standIn: string, port: number) =>
    `launch --host 127.0.0.1 --port ${port} --worker-urls ${standIn} --policy round_robin --log-level error
    --history-backend none --prometheus-host 127.0.0.1 --disable-health-check --disable-retries
    --disable-circuit-breaker --disable-load-monitoring --disable-tokenizer-autoload`
  const command = (program: string, flags: string) => [join(bin, program), ...flags.split(/\s+/)]
  return [
    {
      name: 'Agentic API 0.9.0',
      start: (standIn) => startServer((port) => command('agentic-server', agentic(standIn, port)), agenticEnv(standIn)),
      searchesOn: ['/v1/responses'],
    },
    {
      name: 'SMG 1.13.0',
      // It listens before it has found its upstream.
      start: (standIn) =>
        startServer((port) => command('smg', smg(standIn, port)), { HF_HUB_OFFLINE: '1' }, '/readiness'),
      searchesOn: [],
    },
  ]
}

/** Installs the peers on first use. */
export const loadPeers = (onlyFastest: boolean): Contender[] =>
  onlyFastest ? nativePeers() : [...nativePeers(), ...portkey(), ...litellm()]
