import { didYouMean, nearest } from '../did-you-mean.ts'
import { readsUnset, Setting } from '../setting.ts'

const words = (list: string) => list.trim().split(/\s+/)

/** Settings and callbacks that restrict requests. Ignoring one would allow what the operator meant to block. */
const RESTRICTIONS: [what: string, names: string[], pattern: RegExp, advice: string][] = [
  [
    'access',
    words(`allowed_ips allowed_routes admin_only_routes custom_auth enable_jwt_auth litellm_jwtauth enable_oauth2_auth
      enable_oauth2_proxy_auth enforce_user_param enforced_params enforce_rbac role_permissions blocked_user_list
      blocked_user_check enable_tag_filtering allowed_model_region key_management_system use_azure_key_vault
      use_google_kms reject_clientside_metadata_tags`),
    /^custom_auth/,
    'limit callers under "keys", or in a proxy in front',
  ],
  [
    'a budget or a rate',
    words(`max_parallel_requests default_max_parallel_requests max_request_size_mb max_response_size_mb
      dynamic_rate_limiter dynamic_rate_limiter_v3 router_budget_limiting enforce_model_rate_limits`),
    /max_\w*budget|budget_(config|limit)/,
    'give each entry of "keys" its own limits, or keep LiteLLM behind Doornote',
  ],
  [
    'content',
    words(`policies policy_attachments presidio hide_secrets banned_keywords banned_keywords_list azure_content_safety
      output_parse_pii`),
    /guardrail|moderation|prompt_injection|l(lama|lm)_?guard/i,
    'keep LiteLLM behind Doornote for it',
  ],
]

/** Lists whose entries each turn something on. */
const SWITCH_LISTS = new Set(['optional_pre_call_checks'])

const HINTS = new Map([
  ['database_url', 'Virtual keys in it do not work here; list them under "keys"'],
  ['drop_params', 'Known quirks of providers are handled; additional_drop_params drops any other parameter'],
  ['rpm', 'requests_per_minute under "keys" limits a caller'],
])

/** A callback is an entry of a list, so its path does not name it. */
const subject = (name: string, { location }: Setting) => (location.path.endsWith(name) ? '' : `("${name}") `)

function isOff({ value, unset, children }: Setting): boolean {
  return !unset && (value === false || value === '' || (typeof value === 'object' && children.length === 0))
}

function holdsMasterKey(name: string, setting: Setting): boolean {
  if (nearest(name, ['master_key', 'litellm_master_key'], 2)) return true
  return setting.value instanceof Map && [...setting.value].some(([key, item]) => holdsMasterKey(key, item))
}

/** One map of a LiteLLM file. It records which keys were read, so that the others can be reported. */
export interface SettingsReader {
  readonly setting: Setting
  /** The value at `key`. It may refer to an unset variable. */
  take(key: string): Setting | undefined
  /** Like `take`, but a value that refers to an unset variable is ignored with a warning. */
  optional(key: string): Setting | undefined
  /** Like `take`, for text that must be there. */
  required(key: string): Setting
  section(key: string): SettingsReader
  /** Takes all the entries that have not been taken yet. */
  rest(): [string, Setting][]
}

/** Makes sure that no setting of a LiteLLM file is dropped without a warning or an error. */
export class UnsupportedSettings {
  readonly #sections: { section: SettingsReader; readKeys: Set<string> }[] = []
  readonly #warnings = new Map<string, string>()

  open(setting: Setting): SettingsReader {
    const entries = setting.entries()
    const readKeys = new Set<string>()
    const section: SettingsReader = {
      setting,
      take: (key) => {
        readKeys.add(key)
        return setting.given(key)
      },
      optional: (key) => this.unlessUnset(section.take(key)),
      required: (key) => {
        const value = section.take(key)
        if (!value) throw setting.error(`has no "${key}". Add it, or check its indentation`)
        if (!value.text && !value.unset) throw value.error('must be text. Write one name')
        return value
      },
      section: (key) => this.open(section.take(key) ?? new Setting(null, setting.location)),
      rest: () => {
        const rest = entries.filter(([key, item]) => !readKeys.has(key) && !item.isBlank)
        for (const [key] of rest) readKeys.add(key)
        return rest
      },
    }
    this.#sections.push({ section, readKeys })
    return section
  }

  unlessUnset(setting: Setting | undefined): Setting | undefined {
    if (!setting?.unset) return setting
    this.warn(setting, `${readsUnset(setting)}, so it is ignored`)
    return undefined
  }

  /** One warning for each `topic`, however many entries share it. */
  warn(at: Setting, message: string, topic = `${at.location.path.replace(/\[\d+\]/g, '')} ${message}`): void {
    if (!this.#warnings.has(topic)) this.#warnings.set(topic, at.format(message))
  }

  ignore(name: string, setting: Setting, known: Iterable<string> = []): void {
    this.rejectRestriction(name, setting)
    if (holdsMasterKey(name, setting)) {
      throw setting.error('is not read, and the gateway would be open. Put master_key under general_settings')
    }
    if (SWITCH_LISTS.has(name)) for (const item of setting.items()) this.rejectRestriction(item.text ?? '', item)
    const hint = HINTS.get(name)
    const misspelt = nearest(name, known, 1)
    const advice = hint ? ` ${hint}` : misspelt ? didYouMean(name, [misspelt]) : ''
    this.warn(setting, `${subject(name, setting)}is ignored.${advice}`, hint && name)
  }

  rejectRestriction(name: string, setting: Setting): void {
    const guard = RESTRICTIONS.find(([, names, pattern]) => names.includes(name) || pattern.test(name))
    if (!guard || isOff(setting)) return
    throw setting.error(
      `${subject(name, setting)}guards ${guard[0]}, and Doornote cannot keep it. Remove it, and ${guard[3]}`,
    )
  }

  close(): string[] {
    for (const { section, readKeys } of this.#sections) {
      const known = [...readKeys]
      for (const [key, setting] of section.rest()) this.ignore(key, setting, known)
    }
    return [...this.#warnings.values()]
  }
}
