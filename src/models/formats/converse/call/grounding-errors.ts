import { DoornoteError } from '../../../../core/error.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import type { Upstream } from '../../called-format.ts'
import { GROUNDING } from '../wire.ts'
import { familyOf } from './capabilities.ts'

const AT_GATEWAY = 'set web_search: gateway on the model'
const GROUNDED_MODEL = 'bedrock/us.amazon.nova-2-lite-v1:0'
const WITHOUT_GROUNDING = /amazon\.nova-(micro|lite|pro)-v1/

/** Why Nova's web grounding cannot serve this request. Bedrock's own errors give neither the cause nor a fix. */
function unsupportedReason({ hosted, tools }: ModelRequest, { model, region = '' }: Upstream): string | undefined {
  const family = familyOf(model)
  if (family === 'claude' || family === 'other' || WITHOUT_GROUNDING.test(model)) {
    return `On Bedrock only Nova 2 and Nova Premier have web grounding, and this model version is ${model}. Use ${GROUNDED_MODEL}, or ${AT_GATEWAY}.`
  }
  if (!region.startsWith('us-')) {
    return `Nova's web grounding runs only in US regions, and the region of ${model} is ${region}. Use ${GROUNDED_MODEL} in a region such as us-east-1, or ${AT_GATEWAY}.`
  }
  if (family === 'nova' && !/(^|\/)us(-gov)?\./.test(model)) {
    const profile = model.replace(/^.*amazon\./, 'us.amazon.')
    return `Nova's web grounding runs only in US regions, through a us. inference profile, which ${model} is not. Use bedrock/${profile}, or ${AT_GATEWAY}.`
  }
  const domains = hosted?.search?.domains
  if (domains?.allowed || domains?.blocked?.length) {
    const rule = domains.allowed ? 'allowed_domains' : 'blocked_domains'
    return `Nova's web grounding cannot keep a domain rule, and the request, its key or the config has ${rule}. Take the rule off, or ${AT_GATEWAY}.`
  }
  if (hosted?.search?.recency)
    return `Nova's web grounding cannot limit the age of results. Take the limit off, or ${AT_GATEWAY}.`
  if (hosted?.fetch) return `Nova has no web fetch tool. Leave web_fetch out, or ${AT_GATEWAY}.`
  if (tools.some(({ name }) => name === GROUNDING)) return `${GROUNDING} is Nova's own tool. Rename the client's.`
  return undefined
}

export function checkGrounding(request: ModelRequest, upstream: Upstream): void {
  const cause = unsupportedReason(request, upstream)
  if (cause) throw new DoornoteError('invalid_request', cause)
}

export function explainGroundingError(error: unknown): unknown {
  if (!(error instanceof DoornoteError) || error.code !== 'upstream_refused') return error
  const { message, status } = error
  const advice =
    status === 403 && /InvokeTool|system-tool|not authorized|denied/i.test(message)
      ? "Nova's web grounding needs the IAM permission bedrock:InvokeTool on arn:aws:bedrock::ACCOUNT:system-tool/amazon.nova_grounding, and no policy that binds aws:RequestedRegion. Grant it"
      : status === 400 && /system.?tool|nova_grounding/i.test(message)
        ? `Web grounding needs Nova 2 or Nova Premier in a US region. Use ${GROUNDED_MODEL}`
        : undefined
  if (!advice) return error
  return new DoornoteError(error.code, `${advice}, or ${AT_GATEWAY}. Bedrock said: ${message}`, {
    status,
    cause: error,
  })
}
