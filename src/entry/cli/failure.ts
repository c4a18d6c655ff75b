import { DoornoteError } from '../../core/error.ts'
import { harmless } from './output.ts'
import { withFlagNames } from './scope-flags.ts'

/** Prints the cause, and says whose mistake it was. A fault of ours is thrown on, for its stack. */
export function reportFailure(error: unknown): { isBadUsage: boolean } {
  if (!(error instanceof DoornoteError)) throw error
  console.error(harmless(withFlagNames(error)))
  return { isBadUsage: error.code === 'invalid_request' }
}
