import type { Environment } from '../../../runtime/http-client.ts'

export interface Connection {
  url: string
  key: string
  model: string
}

export interface Agent {
  title: string
  package: string
  /** How to start it against the gateway. The key goes in `env`, because anyone on the machine can read `args`. */
  launch(connection: Connection, args: string[], env: Environment): { args: string[]; env: Environment }
}

/** Each of these would send Claude Code, or the user's own credentials, somewhere else. */
const CLAUDE_ROUTING =
  /^(ANTHROPIC_.*|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+|GATEWAY)))$/i
const CLAUDE_MODELS = [
  'ANTHROPIC_MODEL',
  'ANTHROPIC_DEFAULT_OPUS_MODEL',
  'ANTHROPIC_DEFAULT_SONNET_MODEL',
  'ANTHROPIC_DEFAULT_HAIKU_MODEL',
  'CLAUDE_CODE_SUBAGENT_MODEL',
]

const claude: Agent = {
  title: 'Claude Code',
  package: '@anthropic-ai/claude-code',
  launch: ({ url, key, model }, args, env) => ({
    args,
    env: {
      // Otherwise WebSearch is hidden until the model has asked for it by name, which small models do not do.
      ENABLE_TOOL_SEARCH: 'false',
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !CLAUDE_ROUTING.test(name))),
      ...Object.fromEntries(CLAUDE_MODELS.map((name) => [name, model])),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: key,
      // Without this, `env` in the user's settings.json wins over ours.
      CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1',
    },
  }),
}

const CODEX_KEY = 'DOORNOTE_AGENT_KEY'

const codex: Agent = {
  title: 'Codex',
  package: '@openai/codex',
  launch({ url, key, model }, args, env) {
    const settings = {
      model,
      model_provider: 'doornote',
      web_search: 'live',
      'model_providers.doornote.name': 'Doornote',
      'model_providers.doornote.base_url': `${url}/v1`,
      'model_providers.doornote.env_key': CODEX_KEY,
      'model_providers.doornote.wire_api': 'responses',
      // For some of the model names that it knows, Codex declares no hosted tool and can search only this way.
      'model_providers.doornote.supports_standalone_web_search': true,
    }
    const overrides = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${JSON.stringify(value)}`])
    return { args: [...overrides, ...args], env: { ...env, [CODEX_KEY]: key } }
  },
}

/** Each of these would send Gemini CLI, or the user's own key, somewhere else. */
const GEMINI_ROUTING = /^GOOGLE_(API_KEY|GENAI_(USE_\w+|API_VERSION)|VERTEX_BASE_URL)$/i

const gemini: Agent = {
  title: 'Gemini CLI',
  package: '@google/gemini-cli',
  launch: ({ url, key, model }, args, env) => ({
    args,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !GEMINI_ROUTING.test(name))),
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      GEMINI_MODEL: model,
      // Its web tools and summaries ask for Google's models by name, whatever its own model is.
      GEMINI_CLI_CUSTOM_HEADERS: `x-doornote-model: ${encodeURIComponent(model)}`,
      // Without this, a Google login in the user's settings.json wins, and the base URL is ignored.
      GEMINI_CLI_AUTH_OVERRIDE: 'gemini-api-key',
    },
  }),
}

export const AGENTS = { claude, codex, gemini }
