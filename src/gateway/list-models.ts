import { DoornoteError } from '../core/error.ts'
import type { ListedModel } from '../models/formats/routes.ts'
import type { Route } from '../models/providers/route.ts'
import type { Caller } from '../runtime/access/caller.ts'
import type { Core } from './core.ts'

const listed = ({ name, settings }: Route): ListedModel => ({
  name,
  contextWindow: settings.context_window,
  maxOutputTokens: settings.max_output_tokens,
})

export async function listModels(core: Core, caller: Caller): Promise<ListedModel[]> {
  const { names, route } = await core.models()
  return names.filter((name) => caller.mayUseModel(name)).map((name) => listed(route(name)))
}

export async function findModel(core: Core, caller: Caller, name: string): Promise<ListedModel> {
  if (!caller.mayUseModel(name)) throw new DoornoteError('model_not_found', 'This key has no such model.')
  return listed((await core.models()).route(name))
}
