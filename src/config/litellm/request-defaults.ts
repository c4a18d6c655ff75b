import type { Format } from '../../core/message.ts'
import { formatOf } from '../../models/formats/registry.ts'
import { Setting, toSetting } from '../setting.ts'
import { asNumber } from '../variables.ts'
import type { SettingsReader, UnsupportedSettings } from './unsupported-settings.ts'

/** The loop decides these for each request. A server refuses `stream_options` on one that is not streamed. */
const LOOP_FIELDS = ['stream', 'stream_options']

interface BodyOptions {
  format: Format
  /** OpenAI's newer models refuse `max_tokens`. */
  wantsCompletionTokens: boolean
  contextWindow: number | undefined
}

/** The defaults in `litellm_params` that the upstream's format supports, overridden by the entry's own `extra_body`. */
export function requestDefaults(
  params: SettingsReader,
  options: BodyOptions,
  unsupported: UnsupportedSettings,
): Setting | undefined {
  const { format, wantsCompletionTokens } = options
  let body = new Setting(null, params.setting.location)
  const { parameters, parameterPaths } = formatOf(format)
  for (const name of parameters) {
    const field = parameterPaths?.[name] ?? name
    const given = name === 'max_tokens' ? outputLimit(params, options, unsupported) : params.optional(name)
    if (!given) continue
    const value = name === 'stop' ? given.items() : name === 'user' ? given : withNumbers(given)
    const [key = '', inner] = (field === 'max_tokens' && wantsCompletionTokens ? 'max_completion_tokens' : field).split(
      '.',
    )
    body = body.with({
      [key]: inner ? (body.get(key) ?? toSetting({}, body.location)).with({ [inner]: value }) : value,
    })
  }
  const extra = params.take('extra_body')?.entries() ?? []
  for (const [key, setting] of extra) if (LOOP_FIELDS.includes(key)) unsupported.ignore(key, setting)
  body = body.with(Object.fromEntries(extra.filter(([key]) => !LOOP_FIELDS.includes(key))))
  return body.children.length ? body : undefined
}

function outputLimit(
  params: SettingsReader,
  { contextWindow }: BodyOptions,
  unsupported: UnsupportedSettings,
): Setting | undefined {
  const limit = params.optional('max_completion_tokens') ?? params.optional('max_tokens')
  if (!limit || (asNumber(limit.text) ?? 0) < (contextWindow ?? Number.POSITIVE_INFINITY)) return limit
  unsupported.warn(limit, 'is ignored, as it would leave no room for the prompt')
  return undefined
}

/** A variable always gives text. */
function withNumbers(setting: Setting): Setting {
  const number = asNumber(setting.text)
  return number === undefined ? setting : new Setting(number, setting.location)
}
