import { DoornoteError } from '../../core/error.ts'
import type { JsonObject } from '../../core/json.ts'
import type { Format } from '../../core/message.ts'
import type { Environment } from '../../runtime/http-client.ts'
import { FORMATS, formatSelectedBy } from '../formats/registry.ts'
import { COMPATIBLE_SERVER, PROVIDERS, type Provider } from './catalog.ts'

export interface AwsSettings {
  region?: string
  profile?: string
  access_key_id?: string
  secret_access_key?: string
  session_token?: string
}

/** One server or account that serves a model, as the config gives it. */
export interface DeploymentSettings {
  model: string
  base_url?: string
  api_key?: string
  api_version?: string
  api?: Format
  headers?: Record<string, string>
  extra_body?: JsonObject
  drop_params?: string[]
  timeout?: number
  aws?: AwsSettings
}

/** The settings, completed from the provider's defaults and the environment. */
export interface Deployment {
  settings: DeploymentSettings
  providerName: string
  provider: Provider
  model: string
  baseUrl: string
  apiKey: string | undefined
  region: string | undefined
  /** Nothing but AWS's shared files is left to name the region, and they have not been read. */
  hasDefaultRegion: boolean
  /** True only at the provider's own address: another address may serve any model. */
  hasLargeContext: boolean
  /** Set when the config fixes the format. */
  api: Format | undefined
}

const DEFAULT_REGION = 'us-east-1'
const FORMAT_PREFIXES = FORMATS.flatMap(({ name, inModelName }) => (inModelName ? name : []))
const MODEL_NAME = new RegExp(`^([^/]+)/(?:(${FORMAT_PREFIXES.join('|')})/)?(.+)$`)
const ENDPOINT = new RegExp(`(${FORMATS.flatMap(({ endpoint }) => endpoint ?? []).join('|')})$`)

/** Fails with `invalid_config`, saying what is missing. */
export function resolveDeployment(settings: DeploymentSettings, env: Environment): Deployment {
  const [, providerName = '', route, model = ''] = MODEL_NAME.exec(settings.model) ?? []
  if (!model) throw fault(`"${settings.model}" must be PROVIDER/NAME, such as ollama/qwen3 or openai/gpt-5`)
  const known = Object.hasOwn(PROVIDERS, providerName) ? PROVIDERS[providerName] : undefined
  const fromEnv = (names: string[] = []) => names.map((name) => env[name]).find(Boolean)

  const setUrl = settings.base_url ?? fromEnv(known?.baseUrlVariables)
  const namedRegion = known?.isAws ? regionOf(settings, model, setUrl, env) : undefined
  const region = known?.isAws ? (namedRegion ?? DEFAULT_REGION) : undefined
  const ownUrl = region ? `https://bedrock-runtime.${region}.amazonaws.com` : known?.baseUrl
  const givenUrl = setUrl ?? ownUrl
  if (!givenUrl) {
    throw fault(
      known
        ? `${providerName} needs an address. Set base_url or ${known.baseUrlVariables[0]}`
        : `"${providerName}" is not a known provider (${Object.keys(PROVIDERS).join(', ')}). Any other OpenAI-compatible server needs base_url`,
    )
  }
  if (!/^https?:\/\//.test(givenUrl) || !URL.canParse(givenUrl)) {
    throw fault(`the address of ${providerName} must be a URL that starts with http:// or https://`)
  }

  const atOwnAddress = ownUrl !== undefined && new URL(givenUrl).origin === new URL(ownUrl).origin
  const provider = !known || (providerName === 'openai' && !atOwnAddress) ? COMPATIBLE_SERVER : known
  const apiKey = settings.api_key ?? fromEnv(known?.keyVariables)
  if (!apiKey && provider.needsKey && atOwnAddress) {
    throw fault(`${providerName} needs a key. Set api_key or ${provider.keyVariables[0]}`)
  }
  const hasLargeContext = Boolean(provider.largeContext) && (atOwnAddress || ownUrl === undefined)
  const api = settings.api ?? formatSelectedBy(route)
  return {
    settings,
    providerName,
    provider,
    model,
    baseUrl: withBasePath(givenUrl, provider),
    apiKey,
    region,
    hasDefaultRegion: region !== namedRegion,
    api,
    hasLargeContext,
  }
}

function regionOf({ aws }: DeploymentSettings, model: string, url: string | undefined, env: Environment) {
  const inArn = /^arn:[^:]+:bedrock:([^:]+):/.exec(model)?.[1]
  const inUrl = /\bbedrock-runtime(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?amazonaws\./.exec(url ?? '')?.[1]
  const region = aws?.region ?? inArn ?? (env.AWS_REGION_NAME || env.AWS_REGION || env.AWS_DEFAULT_REGION || inUrl)
  if (region !== undefined && !/^[a-z0-9-]+$/.test(region)) throw fault(`"${region}" is not an AWS region`)
  return region
}

/** People paste a base URL with or without its version, and sometimes with the endpoint too. */
function withBasePath(url: string, { basePath = '' }: Provider): string {
  const parsed = new URL(url)
  const path = parsed.pathname.replace(/\/+$/, '').replace(ENDPOINT, '')
  const ends = /\/(v\d+|openai)$/.test(path) && !path.endsWith('/v1beta')
  parsed.pathname = ends ? path : path.replace(/\/v1beta$/, '') + basePath
  return parsed.href
}

function fault(message: string): DoornoteError {
  return new DoornoteError('invalid_config', message)
}
