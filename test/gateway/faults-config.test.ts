import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { loadConfig } from '../../src/config/load-config.ts'
import { scratch } from '../kit/scratch.ts'
import { FUZZ, fuzz, mutate } from '../soak/mutate.ts'

const SECRET = 'a-secret-of-32-characters-or-so'
const at = 'http://127.0.0.1:1/v1'

const FILES = {
  native: {
    models: {
      a: { model: 'vllm/a', base_url: at, headers: { x: 'y' }, extra_body: { top_k: 1 }, fallbacks: ['b/x'] },
      'b/*': { model: 'bedrock/*', aws: { region: 'us-east-1' }, deployments: [{ base_url: at, timeout: 5 }] },
    },
    engines: [
      { type: 'searxng', base_url: at, params: { language: 'ko' }, price: 0.1 },
      { type: 'mcp', command: 'search', args: ['--stdio'], env: { A: 'b' } },
    ],
    collections: { wiki: { type: 'mcp', base_url: at } },
    keys: { team: { key: `\${KEY}`, models: ['a'], tools: ['web_search'], allowed_domains: ['a.test'] } },
    fetch: { allow_hosts: ['10.0.0.0/8', 'wiki.internal:80'] },
    privacy: { mode: 'refuse', patterns: { badge: 'EMP-\\d+' } },
    server: { allowed_origins: ['https://app.test'], allowed_hosts: ['gateway.test'] },
    ...{ store: 'redis://127.0.0.1:1', secrets: [`\${KEY}`], time_zone: 'Asia/Seoul', data_dir: 'data' },
  },
  LiteLLM: {
    model_list: [
      { model_name: 'a', litellm_params: { model: 'hosted_vllm/a', api_base: at, api_key: 'os.environ/KEY' } },
      { model_name: 'a', litellm_params: { model: 'azure/a', api_base: at, api_version: '1', temperature: 1 } },
      { model_name: 'b', litellm_params: { model: 'bedrock/b', aws_region_name: 'x' }, model_info: { max_tokens: 9 } },
    ],
    search_tools: [{ search_tool_name: 's', litellm_params: { search_provider: 'searxng', api_base: at } }],
    litellm_settings: {
      callbacks: ['websearch_interception'],
      websearch_interception_params: { enabled_providers: ['bedrock'], search_tool_name: 's' },
    },
    router_settings: { fallbacks: [{ a: ['b'] }], num_retries: 1, model_group_alias: { c: 'a' } },
    general_settings: { master_key: 'os.environ/KEY' },
    environment_variables: { OTHER: 'x' },
  },
}

const SLIPS = [
  '',
  ' ',
  '\n',
  '\t',
  ': ',
  '- ',
  '&a ',
  '*a',
  '<<: ',
  '? ',
  '!',
  '|',
  '"',
  '[',
  '{',
  '#',
  '${',
  '\0',
  '---\n',
]

function mistype(text, random) {
  const place = random.below(text.length)
  return text.slice(0, place) + random.pick(SLIPS) + text.slice(place + random.below(4))
}

test.each(Object.keys(FILES))(
  'a %s file with any slip loads, or is refused by its line and without its secret',
  { timeout: 60_000 * FUZZ.times },
  async (kind) => {
    const file = join(scratch(), 'config.yaml')
    const load = (text) => {
      writeFileSync(file, text)
      return loadConfig(file, { KEY: SECRET, DOORNOTE_KEYLESS: 'off' })
    }
    const yaml = stringify(FILES[kind])
    expect(Object.keys((await load(yaml)).config.models)).toContain('a')
    const found = await fuzz(kind, 150, (random) => {
      const { text, change } = random.chance(0.5) ? mutate(FILES[kind], random) : { text: mistype(yaml, random) }
      return load(text).then(
        () => undefined,
        ({ code, message }) => {
          const isSound = code === 'invalid_config' && message.startsWith(file) && !message.includes(SECRET)
          return isSound ? undefined : [message.slice(0, 200), change ?? text]
        },
      )
    })
    expect(found).toEqual({})
  },
)
