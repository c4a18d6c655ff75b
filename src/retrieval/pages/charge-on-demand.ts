import type { Caller, Use } from '../../runtime/access/caller.ts'

/**
 * Runs `work`, and charges for it only if it calls `admit`, which fails past the caller's caps. One fetch can be
 * several requests, of which the cache may hold any.
 */
export async function chargeOnDemand<T>(
  caller: Caller,
  use: Use,
  work: (admit: () => Promise<void>) => Promise<T>,
): Promise<T> {
  let admitted: Promise<void> | undefined
  let booked: Promise<unknown> | undefined
  const admit = () => {
    admitted ??= new Promise((resolve, reject) => {
      const charge = caller.charge(use, () => {
        resolve()
        return done
      })
      booked = charge.catch(reject)
    })
    return admitted
  }
  const done: Promise<T> = Promise.resolve(admit).then(work)
  try {
    return await done
  } finally {
    await booked
  }
}
