import type { Quirk } from '../formats/called-format.ts'
import type { FormatName } from '../formats/registry.ts'

export interface Provider {
  /** The format that it is called in unless the config names another. */
  api: FormatName
  /** A request in one of these is sent in its own format. */
  speaks?: FormatName[]
  /**
   * A second format: for a request that offers tools to one of `toolModels`, and for one that `api` refuses with a
   * message that matches `refusal`. Without `refusal`, it is for a server that has no route for `api`.
   */
  otherApi?: { api: FormatName; refusal?: RegExp; toolModels?: RegExp }
  /** Outside `api`, it truncates a prompt silently: to this many tokens, unless its operator chose another size. */
  truncatesAt?: number
  /** The format in which it runs a search of its own. */
  hostedApi?: FormatName
  /** Models that run their search in another format than `hostedApi`. */
  searchModels?: { pattern: RegExp; api: FormatName }
  /** It has regions, and takes AWS credentials. */
  isAws?: boolean
  baseUrl?: string
  /** Added to a base URL that does not end with it. */
  basePath?: string
  baseUrlVariables: string[]
  keyVariables: string[]
  /** The header that carries the key, with no prefix. Without one, the key is a bearer token. */
  keyHeader?: string
  /** Its default address requires a key. */
  needsKey?: boolean
  /** All its current models take 100,000 tokens or more. */
  largeContext?: boolean
  /** Where the server tells its context size: a path from the base URL, and the keys that may hold it. */
  contextProbe?: { path: string; keys: string[]; tellsTools?: boolean } | 'ollama'
  /** A response schema there leaves the model free to call tools. */
  callsToolsUnderSchema?: boolean
  /** It knows every kind of tool in the Responses format. Compatible servers know only functions. */
  takesAnyTool?: boolean
  quirks?: Quirk[]
}

function hosted(baseUrl: string, prefix: string, rest: Partial<Provider> = {}): Provider {
  return { ...local(prefix, { baseUrl, needsKey: true, quirks: [] }), ...rest }
}

function local(prefix: string, rest: Partial<Provider> = {}): Provider {
  return {
    api: 'chat-completions',
    baseUrlVariables: [`${prefix}_BASE_URL`, `${prefix}_API_BASE`],
    keyVariables: [`${prefix}_API_KEY`],
    quirks: ['one_system_message'],
    ...rest,
  }
}

/** OpenAI's `*-search-*` models take `web_search_options`, and are not served on Responses. */
const OPENAI_SEARCH: Partial<Provider> = {
  hostedApi: 'responses',
  searchModels: { pattern: /-search-(api|preview)/, api: 'chat-completions' },
}

/** From GPT-5.6 on, Chat Completions refuses function tools. Azure's `gpt-35-turbo` is not among them. */
const TOOLS_ON_RESPONSES: Partial<Provider> = {
  otherApi: {
    api: 'responses',
    refusal: /\/responses\b|\bresponses (api|endpoint)/i,
    toolModels: /\bgpt-(5\.([6-9]|\d\d)|[6-9])(?![\da-z])/i,
  },
}

const vllm = local('VLLM', {
  baseUrl: 'http://localhost:8000/v1',
  baseUrlVariables: ['VLLM_BASE_URL', 'VLLM_API_BASE', 'HOSTED_VLLM_API_BASE'],
  keyVariables: ['VLLM_API_KEY', 'HOSTED_VLLM_API_KEY'],
  ...OPENAI_SEARCH,
  contextProbe: { path: '/models', keys: ['max_model_len'] },
})
const ollama = local('OLLAMA', {
  baseUrl: 'http://localhost:11434',
  basePath: '/v1',
  api: 'ollama-chat',
  // A proxy may forward only `/v1`.
  otherApi: { api: 'chat-completions' },
  truncatesAt: 4096,
  contextProbe: 'ollama',
  quirks: ['one_system_message', 'no_tool_choice', 'max_tokens'],
})
const llamacpp = local('LLAMACPP', {
  baseUrl: 'http://localhost:8080',
  basePath: '/v1',
  contextProbe: { path: '/../props', keys: ['n_ctx'], tellsTools: true },
  quirks: ['one_system_message', 'forces_by_required'],
})
const lmstudio = local('LM_STUDIO', {
  baseUrl: 'http://localhost:1234',
  basePath: '/v1',
  contextProbe: { path: '/../api/v0/models', keys: ['loaded_context_length'] },
  quirks: ['one_system_message', 'forces_by_required'],
})
const litellm = local('LITELLM_PROXY', { hostedApi: 'chat-completions', quirks: [] })
const bedrock: Provider = {
  api: 'converse',
  hostedApi: 'converse',
  isAws: true,
  largeContext: true,
  baseUrlVariables: ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME', 'AWS_BEDROCK_RUNTIME_ENDPOINT'],
  keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
}

/** `openai/` at another address is any compatible server, of which nothing more is known. */
export const COMPATIBLE_SERVER = local('OPENAI', { ...OPENAI_SEARCH, ...TOOLS_ON_RESPONSES, quirks: [] })

/** Each prefix of a model's name, LiteLLM's spellings among them. */
export const PROVIDERS: Readonly<Record<string, Provider>> = {
  openai: hosted('https://api.openai.com/v1', 'OPENAI', {
    speaks: ['responses'],
    takesAnyTool: true,
    ...OPENAI_SEARCH,
    ...TOOLS_ON_RESPONSES,
    largeContext: true,
    callsToolsUnderSchema: true,
    quirks: ['max_completion_tokens'],
  }),
  azure: local('AZURE', {
    ...OPENAI_SEARCH,
    ...TOOLS_ON_RESPONSES,
    baseUrlVariables: ['AZURE_OPENAI_ENDPOINT', 'AZURE_API_BASE'],
    keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'],
    keyHeader: 'api-key',
    takesAnyTool: true,
    largeContext: true,
    callsToolsUnderSchema: true,
    quirks: ['max_completion_tokens'],
  }),
  anthropic: hosted('https://api.anthropic.com', 'ANTHROPIC', {
    api: 'messages',
    hostedApi: 'messages',
    basePath: '/v1',
    keyHeader: 'x-api-key',
    largeContext: true,
    callsToolsUnderSchema: true,
  }),
  bedrock,
  bedrock_converse: bedrock,
  gemini: hosted('https://generativelanguage.googleapis.com', 'GEMINI', {
    api: 'gemini',
    hostedApi: 'gemini',
    // A proxy may forward only the compatible endpoint.
    otherApi: { api: 'chat-completions' },
    basePath: '/v1beta/openai',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    largeContext: true,
    quirks: ['needs_thought_signature', 'no_seed_or_frequency_penalty'],
  }),
  openrouter: hosted('https://openrouter.ai/api/v1', 'OPENROUTER', { hostedApi: 'chat-completions' }),
  groq: hosted('https://api.groq.com/openai/v1', 'GROQ', { quirks: ['strict_messages'] }),
  deepseek: hosted('https://api.deepseek.com/v1', 'DEEPSEEK', {
    largeContext: true,
    quirks: ['needs_reasoning_content', 'thinking_switch'],
  }),
  mistral: hosted('https://api.mistral.ai/v1', 'MISTRAL', { quirks: ['strict_messages', 'mistral'] }),
  together_ai: hosted('https://api.together.xyz/v1', 'TOGETHERAI'),
  fireworks_ai: hosted('https://api.fireworks.ai/inference/v1', 'FIREWORKS_AI'),
  xai: hosted('https://api.x.ai/v1', 'XAI'),
  poe: hosted('https://api.poe.com/v1', 'POE'),
  vllm,
  hosted_vllm: vllm,
  ollama,
  ollama_chat: ollama,
  llamacpp,
  'llama.cpp': llamacpp,
  llama_cpp: llamacpp,
  lmstudio,
  lm_studio: lmstudio,
  litellm,
  litellm_proxy: litellm,
}
