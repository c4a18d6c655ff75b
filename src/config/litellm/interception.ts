import { type Setting, toSetting } from '../setting.ts'
import type { Leftovers, Section } from './leftovers.ts'

const CALLBACK = 'websearch_interception'
const CALLBACK_LISTS = ['callbacks', 'success_callback', 'failure_callback', 'service_callback']

export interface Interception {
  /** Undefined where the file does not limit them. */
  providers: string[] | undefined
  searchToolName: Setting | undefined
  maxLoops: Setting | undefined
}

/** The interception options from all the places where people put them, or undefined where none mentions it. */
export function readInterception(
  litellm: Section,
  callbackSettings: Section,
  leftovers: Leftovers,
): Interception | undefined {
  const written = [litellm.take(`${CALLBACK}_params`), callbackSettings.take(CALLBACK)].filter((place) => !!place)
  let isListed = false
  for (const entry of CALLBACK_LISTS.flatMap((list) => litellm.take(list)?.items() ?? [])) {
    if (entry.text === CALLBACK) isListed = true
    else if (entry.text !== undefined) leftovers.ignore(entry.text, entry, [CALLBACK])
    else if (leftovers.unlessUnset(entry)) {
      const nested = leftovers.open(entry)
      // Options indented too little stand beside the callback's name instead of under it.
      if (entry.get(CALLBACK)) written.push(nested.take(CALLBACK) ?? toSetting(new Map(nested.rest()), entry.place))
    }
  }
  if (!isListed && written.length === 0) return undefined

  const places = written.map((place) => leftovers.open(place))
  const option = (key: string) => agreed(places.flatMap((place) => place.optional(key) ?? []))
  return {
    providers: option('enabled_providers')
      ?.items()
      .flatMap((entry) => providerNames(entry, leftovers)),
    searchToolName: agreed(places.flatMap((place) => place.take('search_tool_name') ?? [])),
    maxLoops: option('max_agentic_loops'),
  }
}

function providerNames(entry: Setting, leftovers: Leftovers): string[] {
  if (!leftovers.unlessUnset(entry)) return []
  if (entry.text === undefined) throw entry.fault('must be the name of a provider. Write one such as openai')
  return entry.text.toLowerCase().split(/[,\s]+/)
}

function agreed([first, ...others]: Setting[]): Setting | undefined {
  const spelling = (setting: Setting | undefined) =>
    setting
      ?.items()
      .map(({ text }) => text)
      .sort()
      .join()
  const other = others.find((setting) => spelling(setting) !== spelling(first))
  if (other) throw other.fault(`differs from the one at ${first?.place.line}. Keep one of them`)
  return first
}
