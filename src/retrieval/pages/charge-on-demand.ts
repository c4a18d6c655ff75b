import type { Caller, Use } from '../../runtime/access/caller.ts'
import { untilAborted } from '../../runtime/until-aborted.ts'

/**
 * Runs `work`, and charges for it only if it calls `charge`, which throws if a cap is reached. One fetch can be
 * several requests, and any of them may be cached.
 */
async function chargeOnDemand<T>(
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

/**
 * Work that is charged on demand. Once charged it runs to its end, even if its client leaves, so that it is refunded
 * if it fails and leaving gets round no cap. Only `close` stops it then.
 */
export function createChargedWork() {
  const running = new Map<AbortController, Promise<unknown>>()
  return {
    async run<T>(
      { caller, signal }: { caller: Caller; signal?: AbortSignal | undefined },
      use: Use,
      work: (charge: () => Promise<void>, signal: AbortSignal) => Promise<T>,
    ): Promise<T> {
      signal?.throwIfAborted()
      const controller = new AbortController()
      let isCharged = false
      const result = chargeOnDemand(caller, use, (charge) =>
        work(() => {
          isCharged = true
          return charge()
        }, controller.signal),
      ).finally(() => running.delete(controller))
      running.set(controller, result)
      return untilAborted(result, signal, () => isCharged || controller.abort(signal?.reason))
    },
    async close() {
      for (const controller of running.keys()) controller.abort()
      await Promise.allSettled(running.values())
    },
  }
}
