import { DoornoteError } from '../../core/error.ts'
import { sanitize } from './output.ts'

const FLAG_OF_OPTION = {
  collections: '--collection',
  'domains.allowed': '--domain',
  'domains.blocked': '--exclude-domain',
  'location.country': '--country',
}

/** Replaces the library's name for an invalid option with the flag that the user typed. */
function withFlagNames({ message, param }: DoornoteError): string {
  const [, flag] = Object.entries(FLAG_OF_OPTION).find(([option]) => param?.startsWith(`options.${option}`)) ?? []
  return flag ? message.replace(/^[^:]+/, flag) : message
}

/** A provider's own words do not say who refused. */
function withSource({ message, status }: DoornoteError): string {
  return `The model's server answered ${status}: ${message}\nCheck the model's name, base_url and api_key. doornote doctor tries them.`
}

/** Prints an expected error. Any other error is a bug, and is rethrown so that its stack is shown. */
export function reportFailure(error: unknown): { isBadUsage: boolean } {
  if (!(error instanceof DoornoteError)) throw error
  const isSetUpFault = error.code === 'upstream_refused' && [401, 403, 404].includes(error.status)
  console.error(sanitize(isSetUpFault ? withSource(error) : withFlagNames(error)))
  return { isBadUsage: error.code === 'invalid_request' }
}
