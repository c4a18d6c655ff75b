import { expect } from 'vitest'
import { faultOf } from '../../../test/kit/config-files.ts'
import { sharedPath, sharedTest } from '../../../test/kit/shared.ts'
import { loadConfig } from '../load-config.ts'

const load = (name, env = {}) => loadConfig(sharedPath(`samples/litellm-configs/${name}.yaml`), env)

sharedTest('the hands-on file places each search where LiteLLM does', async () => {
  const { config } = await load('00-hands-on', {
    LITELLM_MASTER_KEY: 'sk-1',
    VLLM_API_BASE: 'http://127.0.0.1:1/v1',
    VLLM_API_KEY: 'k',
    SEARXNG_URL: 'http://127.0.0.1:2',
    AWS_REGION: 'us-east-1',
  })
  expect(config).toMatchObject({
    models: {
      'local-tool-model': { model: 'openai/Qwen/Qwen2.5-1.5B-Instruct', api_key: 'k', web_search: 'gateway' },
      'bedrock-nova-micro': { aws: { region: 'us-east-1' }, web_search: 'gateway' },
      'bedrock-provider-search': { web_search_options: 'provider' },
      'vllm-provider-search': { web_search: 'provider' },
    },
    engines: [{ type: 'searxng', name: 'local-search', base_url: 'http://127.0.0.1:2' }],
    keys: { master: { key: 'sk-1', admin: true } },
  })
})

sharedTest('of its variables, only the master key is needed to start', async () => {
  expect(await faultOf(load('00-hands-on'))).toContain('00-hands-on.yaml:35: general_settings.master_key reads')
  expect(Object.keys((await load('00-hands-on', { LITELLM_MASTER_KEY: 'k' })).unavailableModels)).toHaveLength(4)
})

sharedTest('interception under success_callback covers a vLLM alias', async () => {
  expect((await load('01-vllm-alias', { EXAMPLE_BRAVE_KEY: 'b' })).config).toMatchObject({
    models: { 'office-model': { model: 'hosted_vllm/example-org/example-30b-a3b-fp8', web_search: 'gateway' } },
    engines: [{ type: 'brave', api_key: 'b' }],
  })
  expect((await load('01-vllm-alias')).config.engines).toEqual([])
})

sharedTest('two names of one model keep their own extra_body', async () => {
  const { config } = await load('02-callback-settings', { EXAMPLE_MASTER_KEY: 'm', EXAMPLE_MODEL_KEY: 'k' })
  expect(Object.values(config.models).map((model) => model.extra_body.reasoning_effort)).toEqual(['medium', 'high'])
})

sharedTest('a file with only search tools has its engine', async () => {
  expect(await load('04-search-only')).toMatchObject({ warnings: [], config: { engines: [{ name: 'trial-search' }] } })
})

sharedTest('models arrive through includes and aliases', async () => {
  const { config, unavailableModels } = await load('05-includes-and-aliases', {
    EXAMPLE_LOCAL_URL: 'http://127.0.0.1:1/v1',
    EXAMPLE_LOCAL_KEY: 'k',
    EXAMPLE_ALIAS_LARGE: 'Lab/Example-27B',
  })
  expect(config.models.opus).toMatchObject({ model: 'openai/example_27b', context_window: 65536, retries: 4 })
  expect(config.models.opus.extra_body).toEqual({
    max_tokens: 8192,
    temperature: 0,
    top_k: 1,
    chat_template_kwargs: { enable_thinking: true },
  })
  expect(Object.keys(unavailableModels)).toEqual(['Team/Small', 'haiku', 'claude-sonnet-4'])
  expect((await load('05-includes-and-aliases')).config.models).toEqual({})
})

sharedTest('Bedrock takes a bearer key with no region', async () => {
  const { config } = await load('06-bedrock-searxng', { AWS_BEARER_TOKEN_BEDROCK: 't' })
  expect(config.models['bedrock-large-v1']).toMatchObject({ api_key: 't', web_search: 'gateway' })
})
