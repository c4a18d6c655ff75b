import { isObject } from '../../../../core/json.ts'
import type { Extras } from '../../../../core/message.ts'
import { cacheControlIn } from '../../cache-control.ts'
import type { Block } from '../wire.ts'
import type { Dialect } from './dialect.ts'

export const MAX_CACHE_POINTS = 4

/** The block that stands for Anthropic's `cache_control`. */
export function cachePointFor(extras: Extras | undefined, { caches }: Dialect): Block[] {
  if (!extras || caches === 'nowhere') return []
  const control = cacheControlIn(extras)
  if (!isObject(control)) return []
  const ttl = caches === 'everywhere' && control.ttl === '1h' ? control.ttl : undefined
  return [{ cachePoint: { type: 'default', ttl } }]
}

/**
 * Takes out, in place, each point that marks nothing new, and the earliest of too many: a later point covers all that
 * comes before it. `lists` are in the order of the prompt.
 */
export function thinCachePoints(lists: readonly { cachePoint?: unknown }[][]): void {
  let left = MAX_CACHE_POINTS
  for (const list of lists.toReversed()) {
    for (let at = list.length - 1; at >= 0; at--) {
      if (!list[at]?.cachePoint) continue
      if (at === 0 || list[at - 1]?.cachePoint || left-- <= 0) list.splice(at, 1)
    }
  }
}
