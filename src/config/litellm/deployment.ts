import { formatSelectedBy } from '../../models/formats/registry.ts'
import { COMPATIBLE_SERVER, PROVIDERS, type Provider } from '../../models/providers/catalog.ts'
import { Setting, toSetting } from '../setting.ts'
import { asNumber, readVariable } from '../variables.ts'
import type { TranslationContext } from './context.ts'
import { requestDefaults } from './request-defaults.ts'
import type { SettingsReader } from './unsupported-settings.ts'

/** LiteLLM guesses the provider of a name that has no prefix. */
const GUESSES: [RegExp, string][] = [
  [/^(ft:)?(gpt-|chatgpt-|codex-|o\d)/, 'openai'],
  [/^claude-/, 'anthropic'],
  [/^((us|eu|apac|global)\.)?(anthropic|amazon|meta|mistral|cohere|ai21|deepseek)\./, 'bedrock'],
]

const AWS: [key: string, param: string, variables: string[]][] = [
  ['region', 'aws_region_name', ['AWS_REGION_NAME', 'AWS_REGION', 'AWS_DEFAULT_REGION']],
  ['profile', 'aws_profile_name', ['AWS_PROFILE']],
  ['access_key_id', 'aws_access_key_id', ['AWS_ACCESS_KEY_ID']],
  ['secret_access_key', 'aws_secret_access_key', ['AWS_SECRET_ACCESS_KEY']],
  ['session_token', 'aws_session_token', ['AWS_SESSION_TOKEN']],
]

export type ModelEntry = ReturnType<typeof translateEntry>

export interface EntryDefaults {
  credentials: Map<string, Setting>
  timeout: Setting | undefined
}

export function translateEntry(setting: Setting, defaults: EntryDefaults, context: TranslationContext) {
  const { unsupported, variables } = context
  const entry = unsupported.open(setting)
  const name = entry.required('model_name')
  const info = entry.section('model_info')
  const params = unsupported.open(withCredential(entry, defaults.credentials))

  const { model, provider } = prefixedModel(params)
  const known = Object.hasOwn(PROVIDERS, provider) ? PROVIDERS[provider] : undefined
  const mode = info.optional('mode')
  const selected = formatSelectedBy(mode?.text) ?? formatSelectedBy(/^[^/]+\/([^/]+)\//.exec(model.text ?? '')?.[1])
  const format = selected ?? (known ?? COMPATIBLE_SERVER).api
  const isBedrock = known?.isAws && !selected
  const [window, input] = [info.optional('context_window'), info.optional('max_input_tokens')]
  const contextWindow = window ?? input

  const baseUrl =
    (isBedrock ? params.take('aws_bedrock_runtime_endpoint') : undefined) ??
    params.take('api_base') ??
    params.take('base_url') ??
    variables.find(known?.baseUrlVariables ?? [])
  const wantsCompletionTokens = takesCompletionTokens(provider, known, baseUrl, context)
  const upstream = { format, wantsCompletionTokens, contextWindow: asNumber(contextWindow?.text) }
  const azureVersion = () => variables.find(['AZURE_API_VERSION']) ?? readVariable(context.env, 'AZURE_API_VERSION')
  const apiKey = params.take('api_key')
  const deployment = {
    model,
    base_url: baseUrl,
    api_key: (apiKey?.value === '' ? undefined : apiKey) ?? variables.find(known?.keyVariables ?? []),
    api_version: params.take('api_version') ?? (provider === 'azure' ? azureVersion() : undefined),
    api: formatSelectedBy(mode?.text),
    headers: headersOf(params),
    extra_body: requestDefaults(params, upstream, unsupported),
    drop_params: params.optional('additional_drop_params'),
    timeout: params.optional('timeout') ?? defaults.timeout,
    aws: isBedrock ? awsOf(params, context) : undefined,
  }
  return {
    name,
    provider,
    /** The native keys of a deployment. */
    deployment: toSetting(deployment, setting.location),
    contextWindow,
    maxOutputTokens: info.optional('max_output_tokens'),
    toolCalling: info.optional('supports_function_calling'),
    retries: params.optional('num_retries') ?? params.optional('max_retries'),
    maxRounds: params.optional('max_agentic_loops'),
    unavailableReason: unavailableReasonOf(mode, params.take('aws_role_name')),
  }
}

function withCredential(entry: SettingsReader, credentials: EntryDefaults['credentials']): Setting {
  const params = entry.take('litellm_params')
  if (!params) throw entry.setting.error('has no "litellm_params". Add it, or check its indentation')
  const name = params.given('litellm_credential_name')
  if (!name) return params
  const values = credentials.get(name.text ?? '')
  if (!values) throw name.error('is not in credential_list. Add it there; credentials in a database cannot be read')
  return params.with({
    ...Object.fromEntries([...values.entries(), ...params.entries()]),
    litellm_credential_name: undefined,
  })
}

function prefixedModel(params: SettingsReader): { model: Setting; provider: string } {
  const written = params.required('model')
  const custom = params.take('custom_llm_provider')
  if (custom?.unset) return { model: custom, provider: '' }
  if (written.text === undefined) return { model: written, provider: '' }
  // Converse serves every chat model that the invoke route does.
  const id = written.text.replace(/^bedrock\/invoke\//, 'bedrock/')
  const hasAddress = params.setting.given('api_base') ?? params.setting.given('base_url')
  const guess = () => GUESSES.find(([pattern]) => pattern.test(id))?.[1] ?? (hasAddress && 'openai')
  const prefix = custom?.text ?? (id.includes('/') ? undefined : guess())
  const model = prefix && !id.startsWith(`${prefix}/`) ? `${prefix}/${id}` : id
  return { model: new Setting(model, written.location), provider: model.split('/', 1)[0] ?? '' }
}

function takesCompletionTokens(
  name: string,
  provider: Provider | undefined,
  baseUrl: Setting | undefined,
  { env }: TranslationContext,
) {
  if (!provider?.quirks?.includes('max_completion_tokens')) return false
  const address = baseUrl?.text ?? provider.baseUrlVariables.map((variable) => env[variable]).find(Boolean)
  return name !== 'openai' || !address || address.startsWith('https://api.openai.com')
}

function headersOf(params: SettingsReader): Setting | undefined {
  const organization = params.take('organization')
  const headers = params.take('extra_headers') ?? params.take('headers')
  if (!organization) return headers
  return (headers ?? toSetting({}, organization.location)).with({ 'OpenAI-Organization': organization })
}

function awsOf(params: SettingsReader, { variables }: TranslationContext): Map<string, Setting> | undefined {
  const aws = new Map<string, Setting>()
  for (const [key, param, names] of AWS) {
    const setting = params.take(param) ?? variables.find(names)
    // Only temporary credentials have a session token, so its variable may be named and yet unset.
    if (setting && !(key === 'session_token' && setting.unset)) aws.set(key, setting)
  }
  return aws.size ? aws : undefined
}

function unavailableReasonOf(mode: Setting | undefined, role: Setting | undefined): string | undefined {
  if (mode && mode.text !== 'chat' && mode.text !== 'embedding' && !formatSelectedBy(mode.text))
    return mode.format('is not chat or embedding, the only kinds that are served')
  // Without the role, calls would be made and billed as someone else.
  return role?.format('cannot be assumed here. Put the role in an AWS profile, and name that in aws_profile_name')
}
