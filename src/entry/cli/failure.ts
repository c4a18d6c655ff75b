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

/** Prints an expected error. Any other error is a bug, and is rethrown so that its stack is shown. */
export function reportFailure(error: unknown): { isBadUsage: boolean } {
  if (!(error instanceof DoornoteError)) throw error
  console.error(sanitize(withFlagNames(error)))
  return { isBadUsage: error.code === 'invalid_request' }
}
