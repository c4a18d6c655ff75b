import { DoornoteError } from '../../core/error.ts'
import type { Format } from '../../core/message.ts'
import type { ReasoningSettings } from '../../core/request.ts'
import { formatOf } from '../formats/registry.ts'

export function refusesEffort(error: unknown, format: Format): error is DoornoteError {
  if (!(error instanceof DoornoteError) || error.code !== 'upstream_refused') return false
  const pattern = formatOf(format).effortRefusal
  return [400, 422].includes(error.status) && Boolean(pattern?.test(`${error.message} ${error.param}`))
}

/**
 * Whether the client named this effort for this model, as in OpenAI's formats. Claude Code sends an effort or
 * "thinking off" with every request, whatever the model, and could not use one that refuses them.
 */
export const isRequiredEffort = ({ mode, effort, budgetTokens }: ReasoningSettings) =>
  effort !== undefined && budgetTokens === undefined && (mode === 'on' || mode === 'off')

export function withEffortAdvice(error: DoornoteError): DoornoteError {
  error.message += ' (Leave the effort out, or set drop_params: [reasoning_effort] on the model.)'
  return error
}
