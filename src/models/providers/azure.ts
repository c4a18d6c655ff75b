import type { Format } from '../../core/message.ts'
import { formatOf } from '../formats/registry.ts'

/**
 * The address under which Azure serves a format, from any address that its portal shows. A dated `api-version` means
 * the route of a deployment; anything else means the v1 path, where the body names the deployment.
 */
export function azureBaseUrl(given: string, apiVersion: string | undefined, model: string, format: Format): string {
  const url = new URL(given)
  const [, root = '', rest = ''] = /^(.*?)(?:\/openai(\/v1|\/deployments(?:\/[^/]+)?)?)?\/?$/.exec(url.pathname) ?? []
  const version = apiVersion ?? url.searchParams.get('api-version') ?? ''
  const isDated = /^\d{4}-/.test(version) && rest !== '/v1'
  const { azureRootPathSince } = formatOf(format)
  if (!isDated || (azureRootPathSince && version < azureRootPathSince)) {
    url.pathname = `${root}/openai/v1`
    url.searchParams.delete('api-version')
    if (version === 'preview') url.searchParams.set('api-version', version)
  } else {
    const deployment = rest.startsWith('/deployments/') ? rest : `/deployments/${encodeURIComponent(model)}`
    url.pathname = `${root}/openai${azureRootPathSince ? '' : deployment}`
    url.searchParams.set('api-version', version)
  }
  return url.href
}
