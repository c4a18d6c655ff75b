import { DeploymentSchema } from '../schema.ts'
import { readsUnset, Setting, toSetting } from '../setting.ts'
import { asBoolean, asNumber } from '../variables.ts'
import type { TranslationContext } from './context.ts'
import { type ModelEntry, translateEntry } from './deployment.ts'

const HAS_GROUNDING = /^bedrock(_converse)?\/.*amazon\.nova-(2-|premier)/
const EVERY_PROVIDER = /^\*(\/\*)?$/
const MAX_RETRIES = 10
/** A key left blank in a deployment inherits nothing from the model. */
const INHERITS_NOTHING = Object.fromEntries(Object.keys(DeploymentSchema.shape).map((key) => [key, null]))

export interface TranslatedModels {
  /** Each in the native shape. */
  served: Map<string, Setting>
  /** The models that cannot be served: name to reason. */
  unavailable: Map<string, string>
  servesAnyModel: boolean
}

export function translateModelList(context: TranslationContext): TranslatedModels {
  const { top, router, litellm, unsupported } = context
  const retries = router.optional('num_retries') ?? litellm.optional('num_retries')
  const defaults = {
    credentials: credentialsOf(context),
    timeout: router.optional('timeout') ?? litellm.optional('request_timeout'),
  }
  const models: TranslatedModels = { served: new Map(), unavailable: new Map(), servesAnyModel: false }
  const groups = new Map<string, [ModelEntry, ...ModelEntry[]]>()
  for (const setting of top.take('model_list')?.items() ?? []) {
    const entry = translateEntry(setting, defaults, context)
    const name = entry.name.text
    if (name === undefined) unsupported.warn(entry.name, `${readsUnset(entry.name)}, so the model is left out`)
    else if (entry.unavailableReason) models.unavailable.set(name, entry.unavailableReason)
    else if (name === '*' && EVERY_PROVIDER.test(entry.deployment.get('model')?.text ?? '')) {
      models.servesAnyModel = true
      unsupported.warn(entry.name, "serves any provider/name from the provider's usual variables, with no other option")
    } else if (!groups.get(name)?.push(entry)) groups.set(name, [entry])
  }
  for (const [name, group] of groups) models.served.set(name, modelOf(group, retries, context))
  return models
}

function credentialsOf({ top, unsupported }: TranslationContext): Map<string, Setting> {
  const entries = (top.take('credential_list')?.items() ?? []).map((setting) => {
    const credential = unsupported.open(setting)
    const values = credential.take('credential_values') ?? new Setting(null, setting.location)
    return [credential.required('credential_name').text ?? '', values] as const
  })
  return new Map(entries)
}

function modelOf(
  group: [ModelEntry, ...ModelEntry[]],
  defaultRetries: Setting | undefined,
  context: TranslationContext,
): Setting {
  const [first, ...more] = group
  // A request may go to any deployment, so the lowest limit applies.
  const least = (pick: (entry: ModelEntry) => Setting | undefined) =>
    group.flatMap((entry) => pick(entry) ?? []).sort((a, b) => (asNumber(a.text) ?? 0) - (asNumber(b.text) ?? 0))[0]
  const retries = least((entry) => entry.retries) ?? defaultRetries
  const hasTooManyRetries = retries && (asNumber(retries.text) ?? 0) > MAX_RETRIES
  if (hasTooManyRetries) context.unsupported.warn(retries, `is lowered to ${MAX_RETRIES}`)
  const deployments = more.map(({ deployment }) =>
    toSetting({ ...INHERITS_NOTHING, ...Object.fromEntries(deployment.entries()) }, deployment.location),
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
    web_search: searchesInGateway(group, context) ? undefined : 'provider',
  })
}

function searchesInGateway(group: ModelEntry[], { interception, top }: TranslationContext): boolean {
  // With no engines and no interception, only the provider's own search can work.
  if (!interception) return Boolean(top.setting.get('search_tools')?.items().length)
  const family = (provider: string) => provider.replace(/^bedrock_converse$/, 'bedrock')
  const enabled = interception.providers?.map(family)
  return group.some(({ provider }) => enabled?.includes(family(provider)) ?? true)
}
