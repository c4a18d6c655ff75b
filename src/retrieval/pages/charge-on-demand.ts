import type { Caller, Use } from '../../runtime/access/caller.ts'

/**
 * Runs `work`, and charges for it only if it calls `charge`, which throws if a cap is reached. One fetch can be
 * several requests, and any of them may be cached.
 */
export async function chargeOnDemand<T>(
  caller: Caller,
  use: Use,
  work: (charge: () => Promise<void>) => Promise<T>,
): Promise<T> {
  let approved: Promise<void> | undefined
  let recorded: Promise<unknown> | undefined
  const charge = () => {
    approved ??= new Promise((resolve, reject) => {
      const charging = caller.charge(use, () => {
        resolve()
        return done
      })
      recorded = charging.catch(reject)
    })
    return approved
  }
  const done: Promise<T> = Promise.resolve(charge).then(work)
  try {
    return await done
  } finally {
    await recorded
  }
}
