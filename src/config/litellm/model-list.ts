import { Deployment } from '../schema.ts'
import { readsUnset, Setting, toSetting } from '../setting.ts'
import { asBoolean, asNumber } from '../variables.ts'
import { type Context, required } from './context.ts'
import { type Entry, translateEntry } from './deployment.ts'
import type { Section } from './leftovers.ts'

const HAS_GROUNDING = /^bedrock(_converse)?\/.*amazon\.nova-(2-|premier)/
const EVERY_PROVIDER = /^\*(\/\*)?$/
const MAX_RETRIES = 10
/** A key left blank in a deployment takes nothing from the model. */
const INHERITS_NOTHING = Object.fromEntries(Object.keys(Deployment.shape).map((key) => [key, null]))

export interface Models {
  /** Each in the native shape. */
  served: Map<string, Setting>
  /** Each with the reason. */
  refused: Map<string, string>
  servesAnyModel: boolean
}

export interface Sections {
  top: Section
  router: Section
  litellm: Section
}

/** `model_list` as models. The entries of one name become the deployments of one model. */
export function translateModelList({ top, router, litellm }: Sections, context: Context): Models {
  const { leftovers } = context
  const retries = router.optional('num_retries') ?? litellm.optional('num_retries')
  const defaults = {
    credentials: credentialsOf(top, context),
    timeout: router.optional('timeout') ?? litellm.optional('request_timeout'),
  }
  const models: Models = { served: new Map(), refused: new Map(), servesAnyModel: false }
  const groups = new Map<string, [Entry, ...Entry[]]>()
  for (const setting of top.take('model_list')?.items() ?? []) {
    const entry = translateEntry(setting, defaults, context)
    const name = entry.name.text
    if (name === undefined) leftovers.warn(entry.name, `${readsUnset(entry.name)}, so the model is left out`)
    else if (entry.refusal) models.refused.set(name, entry.refusal)
    else if (name === '*' && EVERY_PROVIDER.test(entry.deployment.get('model')?.text ?? '')) {
      models.servesAnyModel = true
      leftovers.warn(entry.name, "serves any provider/name from the provider's usual variables, with no other option")
    } else if (!groups.get(name)?.push(entry)) groups.set(name, [entry])
  }
  const hasEngines = Boolean(top.setting.get('search_tools')?.items().length)
  for (const [name, group] of groups) {
    const model = modelOf(group, retries, context)
    models.served.set(
      name,
      model.with({ web_search: searchesHere(group, hasEngines, context) ? undefined : 'provider' }),
    )
  }
  return models
}

function credentialsOf(top: Section, { leftovers }: Context): Map<string, Setting> {
  const entries = (top.take('credential_list')?.items() ?? []).map((setting) => {
    const credential = leftovers.open(setting)
    const values = credential.take('credential_values') ?? new Setting(null, setting.place)
    return [required(credential, 'credential_name').text ?? '', values] as const
  })
  return new Map(entries)
}

function modelOf(group: [Entry, ...Entry[]], defaultRetries: Setting | undefined, { leftovers }: Context): Setting {
  const [first, ...more] = group
  // Whichever deployment gets a request must be able to take it.
  const least = (pick: (entry: Entry) => Setting | undefined) =>
    group.flatMap((entry) => pick(entry) ?? []).sort((a, b) => (asNumber(a.text) ?? 0) - (asNumber(b.text) ?? 0))[0]
  const retries = least((entry) => entry.retries) ?? defaultRetries
  const hasTooManyRetries = retries && (asNumber(retries.text) ?? 0) > MAX_RETRIES
  if (hasTooManyRetries) leftovers.warn(retries, `is lowered to ${MAX_RETRIES}`)
  const deployments = more.map(({ deployment }) =>
    toSetting({ ...INHERITS_NOTHING, ...Object.fromEntries(deployment.entries()) }, deployment.place),
  )
  const hasGrounding = group.every(({ deployment }) => HAS_GROUNDING.test(deployment.get('model')?.text ?? ''))
  return first.deployment.with({
    deployments: deployments.length ? deployments : undefined,
    retries: hasTooManyRetries ? MAX_RETRIES : retries,
    context_window: least((entry) => entry.contextWindow),
    max_output_tokens: least((entry) => entry.maxOutputTokens),
    max_rounds: least((entry) => entry.maxRounds),
    tool_calling: group.some((entry) => asBoolean(entry.toolCalling?.text) === false) ? false : undefined,
    web_search_options: hasGrounding ? 'provider' : undefined,
  })
}

function searchesHere(group: Entry[], hasEngines: boolean, { interception }: Context): boolean {
  // With nothing to search with and no wish to intercept, the provider's own search is the one that works.
  if (!interception) return hasEngines
  const family = (provider: string) => provider.replace(/^bedrock_converse$/, 'bedrock')
  const enabled = interception.providers?.map(family)
  return group.some(({ provider }) => enabled?.includes(family(provider)) ?? true)
}
