import { type Setting, toSetting } from '../setting.ts'
import type { SettingsReader, UnsupportedSettings } from './unsupported-settings.ts'

const CALLBACK = 'websearch_interception'
const CALLBACK_LISTS = ['callbacks', 'success_callback', 'failure_callback', 'service_callback']

export type Interception = NonNullable<ReturnType<typeof readInterception>>

/** The interception options from every section that may hold them. Undefined if no section mentions interception. */
export function readInterception(
  litellm: SettingsReader,
  callbackSettings: SettingsReader,
  unsupported: UnsupportedSettings,
) {
  const written = [litellm.take(`${CALLBACK}_params`), callbackSettings.take(CALLBACK)].filter((setting) => !!setting)
  let isListed = false
  for (const entry of CALLBACK_LISTS.flatMap((list) => litellm.take(list)?.items() ?? [])) {
    if (entry.text === CALLBACK) isListed = true
    else if (entry.text !== undefined) unsupported.ignore(entry.text, entry, [CALLBACK])
    else if (unsupported.unlessUnset(entry)) {
      const nested = unsupported.open(entry)
      // Options that are indented too little end up as siblings of the callback's name.
      if (entry.get(CALLBACK)) written.push(nested.take(CALLBACK) ?? toSetting(new Map(nested.rest()), entry.location))
    }
  }
  if (!isListed && written.length === 0) return undefined

  const sections = written.map((setting) => unsupported.open(setting))
  const option = (key: string) => requireEqual(sections.flatMap((section) => section.optional(key) ?? []))
  return {
    /** Undefined where the file does not limit them. */
    providers: option('enabled_providers')
      ?.items()
      .flatMap((entry) => providerNames(entry, unsupported)),
    searchToolName: requireEqual(sections.flatMap((section) => section.take('search_tool_name') ?? [])),
    maxLoops: option('max_agentic_loops'),
  }
}

function providerNames(entry: Setting, unsupported: UnsupportedSettings): string[] {
  if (!unsupported.unlessUnset(entry)) return []
  if (entry.text === undefined) throw entry.error('must be the name of a provider. Write one such as openai')
  return entry.text.toLowerCase().split(/[,\s]+/)
}

function requireEqual([first, ...others]: Setting[]): Setting | undefined {
  const sorted = (setting: Setting | undefined) => setting?.texts().sort().join()
  const other = others.find((setting) => sorted(setting) !== sorted(first))
  if (other) throw other.error(`differs from the one at ${first?.location.line}. Keep one of them`)
  return first
}
