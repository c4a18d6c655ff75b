import { bestPattern, fillWildcard } from '../../core/wildcard.ts'
import { readsUnset, Setting } from '../setting.ts'
import type { TranslationContext } from './context.ts'
import type { TranslatedModels } from './model-list.ts'

/** The model that serves `name`: the one with that name, or a wildcard with the name filled in. */
function modelNamed(name: string, { served }: TranslatedModels): Setting | undefined {
  const pattern = bestPattern([...served.keys()], name)
  if (pattern === undefined || pattern === name) return served.get(name)
  const filled = (deployment: Setting) => {
    const { text, location } = deployment.near('model')
    return deployment.with(
      text === undefined ? {} : { model: new Setting(fillWildcard(text, pattern, name), location) },
    )
  }
  const model = served.get(pattern)
  return model && filled(model).with({ deployments: model.get('deployments')?.items().map(filled) })
}

/** Makes each alias a model of its own. Returns each alias with the name of its target. */
export function addAliases(models: TranslatedModels, context: TranslationContext): Map<string, string> {
  const { router, litellm, unsupported } = context
  const listed = { ...models, served: new Map(models.served) }
  const targets = new Map<string, string>()
  const aliases = [router.take('model_group_alias'), litellm.take('model_alias_map')].flatMap(
    (map) => map?.entries() ?? [],
  )
  for (const [alias, written] of aliases) {
    const target = written.value instanceof Map ? unsupported.open(written).required('model') : written
    if (!target.text && !target.unset) throw target.error('must be the name of a model. Write one from model_list')
    const name = target.text ?? ''
    const model = target.unset ? undefined : modelNamed(name, listed)
    if (model) {
      models.served.set(alias, model)
      targets.set(alias, name)
    } else {
      const cause = target.unset ? readsUnset(target) : `names "${name}", which is not in model_list`
      models.served.delete(alias)
      models.unavailable.set(alias, models.unavailable.get(name) ?? target.format(cause))
    }
  }
  return targets
}

/** Gives each model its fallbacks: its own, else those of the model that it is an alias of, else the general ones. */
export function addFallbacks(
  models: TranslatedModels,
  aliases: Map<string, string>,
  context: TranslationContext,
): void {
  const { router, litellm, unsupported } = context
  const option = (key: string) => router.optional(key) ?? litellm.optional(key)
  function usable(list: Setting): Setting {
    const entries = list.items().filter((entry) => {
      if (!unsupported.unlessUnset(entry)) return false
      if (entry.text === undefined) throw entry.error('must be the name of a model. Write one from model_list')
      if (modelNamed(entry.text, models)) return true
      unsupported.warn(entry, `names "${entry.text}", which is not served, so it is ignored`)
      return false
    })
    return new Setting(entries, list.location)
  }

  const defaults = option('default_fallbacks')
  const lists = new Map(defaults && [['*', usable(defaults)]])
  const rules = option('fallbacks')?.items() ?? []
  for (const [name, list] of rules.flatMap((rule) => rule.entries())) {
    if (name === '*' || models.served.has(name)) lists.set(name, usable(list))
    else unsupported.warn(list, 'is ignored, as no model has that name')
  }
  for (const [name, model] of models.served) {
    const fallbacks = lists.get(name) ?? lists.get(aliases.get(name) ?? name) ?? lists.get('*')
    if (fallbacks?.children.length) models.served.set(name, model.with({ fallbacks }))
  }
}
