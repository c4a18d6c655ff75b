import type { Status } from '../api/types.ts'
import type { ToolSelection } from '../explore/checklist.tsx'
import type { ModelChoice } from './run-answer.ts'
import type { Side } from './use-chat.ts'

/** Undefined for a name that a wildcard serves. */
const settingsOf = (status: Status, model: string) => status.models.find(({ name }) => name === model)

/** The model with the search placement from its config. */
export function defaultChoice(status: Status, model: string): ModelChoice {
  const { web_search: setting, web_search_options: byOptions } = settingsOf(status, model) ?? {}
  if (setting === 'off') return { model, placement: 'none' }
  return { model, placement: setting === 'provider' || byOptions ? 'provider' : 'gateway' }
}

/** Why the gateway would refuse this choice, if it would. */
export function obstacleTo({ model, placement }: ModelChoice, status: Status, { collections }: ToolSelection) {
  if (placement === 'none') return undefined
  const settings = settingsOf(status, model)
  const atProvider = placement === 'provider'
  const hasDocuments = collections.length > 0 && !atProvider
  if (settings?.web_search === 'off' && !hasDocuments) return 'searchOff'
  const mayUseWeb = status.tools.includes('web_search') || (!atProvider && status.tools.includes('fetch_url'))
  if (!mayUseWeb && !hasDocuments) return 'notForKey'
  if (atProvider && settings?.provider_search === false) return 'noProviderSearch'
  const moves = placement !== 'client' && atProvider !== (defaultChoice(status, model).placement === 'provider')
  if (settings && moves && !status.key.admin) return 'adminOnly'
  return atProvider && collections.length > 0 ? 'privateText' : undefined
}

/** The choice, or the nearest one that can be made. Search never moves to a provider unasked. */
export function sideFor(wanted: ModelChoice, status: Status, selection: ToolSelection): Side {
  const model = wanted.model.trim()
  const placement = [wanted.placement, 'gateway' as const].find(
    (each) => !obstacleTo({ model, placement: each }, status, selection),
  )
  const tools = settingsOf(status, model)?.web_search === 'off' ? [] : selection.tools
  return { choice: { model, placement: placement ?? 'none' }, selection: { ...selection, tools } }
}
