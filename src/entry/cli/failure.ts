import { DoornoteError } from '../../core/error.ts'
import { sanitize } from './output.ts'
import { withFlagNames } from './scope-flags.ts'

/** Prints an expected error. Any other error is a bug, and is rethrown so that its stack is shown. */
export function reportFailure(error: unknown): { isBadUsage: boolean } {
  if (!(error instanceof DoornoteError)) throw error
  console.error(sanitize(withFlagNames(error)))
  return { isBadUsage: error.code === 'invalid_request' }
}
