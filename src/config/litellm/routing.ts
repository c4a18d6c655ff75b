import { readsUnset, Setting } from '../setting.ts'
import { matchWildcard } from '../wildcard.ts'
import { type Context, required } from './context.ts'
import type { Models, Sections } from './model-list.ts'

/** The model that serves `name`: the one so called, or a wildcard with the name filled in. */
function modelNamed(name: string, { served }: Models): Setting | undefined {
  const exact = served.get(name)
  if (exact) return exact
  const [pattern] = [...served.keys()]
    .filter((pattern) => matchWildcard(pattern, name) !== undefined)
    .sort((a, b) => b.length - a.length)
  if (pattern === undefined) return undefined
  const part = matchWildcard(pattern, name) ?? ''
  const filled = (place: Setting) => {
    const { text, place: at } = place.near('model')
    return text === undefined
      ? place
      : place.with({
          model: new Setting(
            text.replace('*', () => part),
            at,
          ),
        })
  }
  const model = served.get(pattern)
  return model && filled(model).with({ deployments: model.get('deployments')?.items().map(filled) })
}

/** Makes each alias a model of its own. Gives the name that each stands for. */
export function addAliases(models: Models, { router, litellm }: Sections, { leftovers }: Context): Map<string, string> {
  const listed = { ...models, served: new Map(models.served) }
  const targets = new Map<string, string>()
  const aliases = [router.take('model_group_alias'), litellm.take('model_alias_map')].flatMap(
    (map) => map?.entries() ?? [],
  )
  for (const [alias, written] of aliases) {
    const target = written.value instanceof Map ? required(leftovers.open(written), 'model') : written
    if (!target.text && !target.unset) throw target.fault('must be the name of a model. Write one from model_list')
    const name = target.text ?? ''
    const model = target.unset ? undefined : modelNamed(name, listed)
    if (model) {
      models.served.set(alias, model)
      targets.set(alias, name)
    } else {
      const cause = target.unset ? readsUnset(target) : `names "${name}", which is not in model_list`
      models.served.delete(alias)
      models.refused.set(alias, models.refused.get(name) ?? target.say(cause))
    }
  }
  return targets
}

/** Gives each model its fallbacks: its own, else those of the model that it is an alias of, else the general ones. */
export function addFallbacks(models: Models, aliases: Map<string, string>, sections: Sections, context: Context): void {
  const { router, litellm } = sections
  const usable = (list: Setting | undefined) =>
    list?.items().filter((entry) => {
      if (!context.leftovers.unlessUnset(entry)) return false
      if (entry.text === undefined) throw entry.fault('must be the name of a model. Write one from model_list')
      if (modelNamed(entry.text, models)) return true
      context.leftovers.warn(entry, `names "${entry.text}", which is not served, so it is ignored`)
      return false
    })
  const rules = (router.optional('fallbacks') ?? litellm.optional('fallbacks'))?.items() ?? []
  const lists = new Map(rules.flatMap((rule) => rule.entries()).map(([name, list]) => [name, usable(list)]))
  const general =
    lists.get('*') ?? usable(router.optional('default_fallbacks') ?? litellm.optional('default_fallbacks'))
  for (const [name, model] of models.served) {
    const fallbacks = lists.get(name) ?? lists.get(aliases.get(name) ?? name) ?? general
    if (fallbacks?.length) models.served.set(name, model.with({ fallbacks }))
  }
  for (const [name, list] of rules.flatMap((rule) => rule.entries())) {
    if (name !== '*' && !models.served.has(name)) context.leftovers.warn(list, 'is ignored, as no model has that name')
  }
}
